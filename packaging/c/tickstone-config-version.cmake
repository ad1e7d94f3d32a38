# A release suits a request for itself or an earlier one of its major version; before 1.0, of its minor version.

set(PACKAGE_VERSION "@VERSION@")
string(REGEX MATCH "^0[.][0-9]+|^[0-9]+" series "${PACKAGE_VERSION}")
string(REGEX MATCH "^0[.][0-9]+|^[0-9]+" wanted_series "${PACKAGE_FIND_VERSION}")

if(series STREQUAL wanted_series AND NOT PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
if(CMAKE_SIZEOF_VOID_P AND NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(PACKAGE_VERSION "${PACKAGE_VERSION} (64-bit only)")
  set(PACKAGE_VERSION_UNSUITABLE TRUE)
endif()
