# Short programs that each teach one thing, and need only the library.

foreach(example IN ITEMS streaming_callback composed_pipeline own_estimator)
  blanch_example(${example})
endforeach()
blanch_example(find_events "at 2[.]0.*at 3[.]5.*at 5[.]0.*at 6[.]5.*Found 4 events")
blanch_example(find_direction "from 3[5-9] degrees.*from 3[5-9] degrees.*from 3[5-9] degrees")
