"""A real notebook kernel, which has no ipywidgets."""

from importlib.util import find_spec

from jupyter_client.manager import start_new_kernel

CELL = """
import novikoff, pandas as pd
frame = pd.DataFrame({"x": [3, 4, 1], "y": ["a", "a", "b"]})
frame.to_parquet("rows.parquet")
print(novikoff.train(frame).predict("rows.parquet").tolist())
"""


def test_training_on_a_frame_and_reading_parquet(tmp_path):
    assert find_spec("ipywidgets") is None
    manager, client = start_new_kernel(kernel_name="python3", cwd=tmp_path, startup_timeout=120)
    messages = []
    try:
        reply = client.execute_interactive(CELL, output_hook=messages.append, timeout=300)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok", reply["content"]
    assert "['a', 'a', 'b']" in "".join(message["content"].get("text", "") for message in messages)
