# The board's output is judged by a terminal and a profiler parser that share no code with it.
target_link_libraries(sim_helpers PUBLIC wl_screen wl_spark)
