ortvet_layer(render
  SOURCES csv.cpp diff.cpp fleet.cpp junit.cpp junit_page.cpp markdown.cpp markdown_page.cpp page.cpp prometheus.cpp render.cpp script.cpp
          text.cpp text_facts.cpp wording.cpp)
