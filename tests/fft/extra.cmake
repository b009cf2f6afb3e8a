target_link_libraries(${target} PRIVATE isokern::fft)
