set(plugin ${CMAKE_SOURCE_DIR}/plugins/patch-mail)
add_library(mail_wording STATIC ${plugin}/body.c ${plugin}/subject.c)
target_include_directories(mail_wording PUBLIC ${plugin})
target_link_libraries(mail_wording PUBLIC kflow_plugin_lib)

kf_fuzzers(mail_wording)
