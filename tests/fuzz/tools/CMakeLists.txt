set(plugins ${CMAKE_SOURCE_DIR}/plugins)
file(GLOB sources CONFIGURE_DEPENDS ${plugins}/review/*.c ${plugins}/revise/*.c
     ${plugins}/ingest/*.c)
set(dataset ${plugins}/ingest/sources/dataset.c ${plugins}/ingest/sources/dataset-mail.c)
add_library(tool_parts STATIC ${sources} ${dataset} ${CMAKE_SOURCE_DIR}/core/plugin/worker/values.c
  ${plugins}/advice/code.c ${plugins}/advice/cut.c ${plugins}/crash-test/excerpt.c
  ${plugins}/grepper/pathspec.c ${plugins}/maintainers/recipients.c
  ${plugins}/triage/mentions.c ${plugins}/triage/shorten.c ${plugins}/triage/source.c)
target_link_libraries(tool_parts PUBLIC kf_arch kf_base kf_c kf_compose kf_crash kf_kbuild kf_memory
  kf_series kf_symbols kf_tree kf_web PkgConfig::git2)
set_source_files_properties(${dataset} fuzz-dataset.c PROPERTIES
  COMPILE_DEFINITIONS "add_mail=check_mail;add_record=check_record")
target_sources(tool_parts INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/worker.c)

# The parsers share files with code that needs a worker, and that no target may reach.
foreach(service bad_input cancelled data_folder diff error fail http other_mails patches progress
        read release sandbox_run)
  target_link_options(tool_parts INTERFACE LINKER:--defsym=kflow_${service}=no_worker)
endforeach()

kf_fuzzers(tool_parts)
