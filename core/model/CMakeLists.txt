kf_library(kf_model kf_base ${CMAKE_DL_LIBS})
# Its headers alone: see libcurl.h.
target_include_directories(kf_model SYSTEM PRIVATE ${curl_INCLUDE_DIRS})
