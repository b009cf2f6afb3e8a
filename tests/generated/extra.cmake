target_sources(${target} PRIVATE generated/random_expression.cpp)
