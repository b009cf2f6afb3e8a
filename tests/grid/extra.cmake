target_link_libraries(${target} PRIVATE isokern::grid)

if(TARGET isokern_mpi)
  foreach(ranks 1 2 3 4)
    set(settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
      OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_MCA_hwloc_base_binding_policy=none HWLOC_COMPONENTS=-opencl ISOKERN_TEST_RANKS=${ranks})
    set(entries grid_on_${ranks})
    set(command ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:${target}>)
    if(ranks GREATER 2)
      list(APPEND settings ISOKERN_TEST_WITHOUT_POCL=1)  # PoCL would compile for minutes.
      add_test(NAME ${entries} COMMAND ${command} --gtest_brief=1)
    else()
      add_split_test(${entries} ${command})
      list(APPEND entries opencl/${entries})
    endif()
    set_tests_properties(${entries} PROPERTIES ENVIRONMENT "${settings}" RESOURCE_LOCK grid TIMEOUT 900)
  endforeach()
  set(launcher mpirun)
else()
  target_sources(${target} PRIVATE grid/without_mpi.cpp)
endif()
