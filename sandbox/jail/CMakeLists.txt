add_subdirectory(helper)
