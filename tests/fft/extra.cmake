target_link_libraries(${target} PRIVATE isokern::fft)
if(TARGET isokern_vkfft)
  target_compile_definitions(${target} PRIVATE ISOKERN_HAS_VKFFT)
endif()
