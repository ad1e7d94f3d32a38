# Run these with `cargo xtask test cpp`, which builds the library and finds GoogleTest.
cmake_minimum_required(VERSION 3.20)
project(tickstone_tests C CXX)

set(TICKSTONE_LIBRARY "" CACHE FILEPATH "The built shared library")
if(NOT EXISTS "${TICKSTONE_LIBRARY}")
  message(FATAL_ERROR "Set TICKSTONE_LIBRARY to the shared library that `cargo build` makes")
endif()

# The expression keeps generators with several configurations from adding a folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
if(MSVC)
  add_compile_options(/W4 /WX /permissive- /utf-8 /bigobj)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
endif()

# The library's allocations go through malloc, so its leaks are found too.
option(TICKSTONE_SANITIZE "Use AddressSanitizer" OFF)
if(TICKSTONE_SANITIZE)
  add_compile_options(-fsanitize=address -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address)
endif()

find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

# Not an imported target, whose headers would count as the system's and have their warnings hidden.
add_library(tickstone INTERFACE)
target_include_directories(tickstone INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/../../include")
if(WIN32)
  target_link_libraries(tickstone INTERFACE "${TICKSTONE_LIBRARY}.lib")
else()
  target_link_libraries(tickstone INTERFACE "${TICKSTONE_LIBRARY}" Threads::Threads)
endif()

add_executable(c99 c99.c)
target_link_libraries(c99 PRIVATE tickstone)

add_executable(cross_play cross_play.cpp)
target_link_libraries(cross_play PRIVATE tickstone)

foreach(scene determinism crowd_determinism physics_determinism)
  add_executable(${scene} ${scene}.cpp)
  target_link_libraries(${scene} PRIVATE tickstone)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(tests ${sources})
target_link_libraries(tests PRIVATE tickstone GTest::gtest GTest::gtest_main)
target_precompile_headers(tests PRIVATE support.hpp)

# abi_test.cpp calls every function that returns a status, so the list comes from the header.
set(header "${CMAKE_CURRENT_SOURCE_DIR}/../../include/tickstone.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" declarations)
string(REGEX MATCHALL "\nTksStatus tks_[a-z_0-9]+" exports "${declarations}")
list(TRANSFORM exports REPLACE "\nTksStatus (.+)" "EXPORT(\\1),\n")
list(JOIN exports "" exports)
file(CONFIGURE OUTPUT exports.inc CONTENT "${exports}")
target_include_directories(tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# Each C and C++ example of the manual becomes a file PAGE-NUMBER.inc.
file(GLOB pages CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/../../docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
file(READ manual.c c_includes)
file(READ manual.cpp cpp_includes)
foreach(page ${pages})
  cmake_path(GET page STEM name)
  file(READ "${page}" rest)
  set(number 0)
  while(rest MATCHES "```(c|cpp)\r?\n(([^`]+|`[^`])*)```(.*)")
    set(rest "${CMAKE_MATCH_4}")
    math(EXPR number "${number} + 1")
    file(CONFIGURE OUTPUT "${name}-${number}.inc" CONTENT "@CMAKE_MATCH_2@" @ONLY)
    if(NOT "${c_includes}${cpp_includes}" MATCHES "\"${name}-${number}.inc")
      message(FATAL_ERROR "Include ${name}-${number}.inc in manual.c or manual.cpp")
    endif()
  endwhile()
endforeach()
foreach(language c cpp)
  add_executable(manual_${language} manual.${language})
  target_link_libraries(manual_${language} PRIVATE tickstone)
  target_include_directories(manual_${language} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

if(WIN32)
  set(copy_library COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${TICKSTONE_LIBRARY}" $<TARGET_FILE_DIR:tests>)
endif()
add_custom_target(check ${copy_library} COMMAND c99 COMMAND determinism COMMAND crowd_determinism COMMAND physics_determinism
  COMMAND manual_c COMMAND manual_cpp COMMAND tests --gtest_brief=1 USES_TERMINAL)
add_dependencies(check cross_play)
