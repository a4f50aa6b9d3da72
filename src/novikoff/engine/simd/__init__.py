"""Operations spelled out in vector instructions, where the compiler's own are too slow."""
