// The one function of bcryptprimitives.dll that Rust's standard library imports, which Wine 8 lacks.
// It lives in the tests' Wine prefix, and is never shipped.

#include <windows.h>

BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG size);  // RtlGenRandom

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) {
    return SystemFunction036(buffer, (ULONG)size);
}
