cmake_minimum_required(VERSION 3.20)
project(replicate CXX)

set(CMAKE_CXX_STANDARD 17)
# The expression keeps generators with several configurations from adding a folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")

find_package(tickstone 999 QUIET)
if(tickstone_FOUND)
  message(FATAL_ERROR "Tickstone ${tickstone_VERSION} was accepted for version 999")
endif()
find_package(tickstone ${WANTED_VERSION} REQUIRED)

add_executable(with_shared replicate.cpp)
target_link_libraries(with_shared PRIVATE tickstone::tickstone)
if(WIN32)
  add_custom_command(TARGET with_shared POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_FILE:tickstone::tickstone> $<TARGET_FILE_DIR:with_shared>)
endif()

add_executable(with_static replicate.cpp)
target_link_libraries(with_static PRIVATE tickstone::static)
