"""How much work goes into one call, and how much is worth a thread."""

# In the units of `matrix.visit_work`, of which a core does five to twenty a nanosecond.
SLICE_WORK = 10**8  # for one compiled call, which Python cannot interrupt
THREAD_WORK = 10**7  # below this, starting a thread costs more than it saves
