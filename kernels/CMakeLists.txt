depthwall_library(depthwall_kernels
  SOURCES book/cpu/batch_player.cpp book/cpu/cutter.cpp book/cpu/driver.cpp book/cpu/sum_orders.cpp
          book/engine.cpp book/engine_checkpoints.cpp book/engine_cuts.cpp book/engine_image.cpp book/engine_log.cpp
          book/stream/recent_rows.cpp book/stream/streamer.cpp
          log/batch_log.cpp stage/cpu_stager.cpp
          research/bulk/column.cpp research/sweep/account_store.cpp research/sweep/outcome.cpp research/sweep/cpu_sweeper.cpp research/ticks/cpu_builder.cpp research/ticks/tick_driver.cpp
  GPU book/gpu/driver.cpp book/gpu/graph_loop.cu book/gpu/persistent_loop.cu book/gpu/phase_kernels.cu
      book/gpu/separate_kernels.cu book/gpu/tail_launch_loop.cu log/resting_orders.cu stage/gpu_stager.cu
      research/bulk/gpu_machine.cu research/sweep/gpu_sweeper.cu research/ticks/gpu_builder.cu
  NO_GPU gpu_absent.cpp
  PUBLIC depthwall_core)
