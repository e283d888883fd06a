# Short programs that each teach one thing, and need only the library.

foreach(example IN ITEMS streaming_callback composed_pipeline own_estimator)
  blanch_example(${example})
endforeach()
