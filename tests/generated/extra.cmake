target_sources(${target} PRIVATE generated/random_expression.cpp $<TARGET_OBJECTS:isokern_loops>)
