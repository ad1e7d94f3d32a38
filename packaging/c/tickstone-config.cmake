# Tickstone @VERSION@ for @PLATFORM@.
#
#   tickstone::tickstone  The shared library, or on iOS the static one
#   tickstone::static     The static library, with the system libraries that it needs

if(TARGET tickstone::tickstone)
  return()
endif()

function(_tickstone_import)
  get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  set(shared "@SHARED@")
  set(static "@STATIC@")

  # On Windows, a static library suits only the family of compilers that it was built for.
  if(NOT WIN32 OR (MINGW AND static MATCHES "[.]a$") OR (NOT MINGW AND static MATCHES "[.]lib$"))
    # A framework and its name must stay one item.
    string(REGEX MATCHALL "(-framework )?[^ ]+" system_libraries "@SYSTEM_LIBRARIES@")
    add_library(tickstone::static STATIC IMPORTED)
    set_target_properties(tickstone::static PROPERTIES
      IMPORTED_LOCATION "${prefix}/lib/${static}"
      INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
      INTERFACE_LINK_LIBRARIES "${system_libraries}")
  endif()

  if(shared)
    add_library(tickstone::tickstone SHARED IMPORTED)
    set_target_properties(tickstone::tickstone PROPERTIES
      IMPORTED_LOCATION "${prefix}/${shared}"
      INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include")
    if(WIN32)
      set_target_properties(tickstone::tickstone PROPERTIES IMPORTED_IMPLIB "${prefix}/lib/tickstone.dll.lib")
    endif()
  else()
    add_library(tickstone::tickstone INTERFACE IMPORTED)
    set_target_properties(tickstone::tickstone PROPERTIES INTERFACE_LINK_LIBRARIES tickstone::static)
  endif()
endfunction()

_tickstone_import()
