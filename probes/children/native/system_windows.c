#include <windows.h>
// After windows.h.
#include <fcntl.h>
#include <io.h>
#include <psapi.h>
#include <stdlib.h>
#include <wchar.h>

#include "helper.h"
#include "windows_text.h"

enum { kLongestPath = 32768, kMostModules = 2048 };

const wchar_t* to_wide(const char* text) {
  static wchar_t wide[kLongestPath];
  return MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, kLongestPath) > 0 ? wide : L"";
}

const char* to_narrow(const wchar_t* text) {
  static char narrow[3 * kLongestPath];
  return WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, sizeof(narrow), NULL, NULL) > 0 ? narrow : "";
}

const void* runtime_path(const char* path) {
  static char spelled[kLongestPath];
  // Past 260 characters a path needs its long form, which does not allow forward slashes.
  snprintf(spelled, sizeof(spelled), "%s%s", strlen(path) >= MAX_PATH && path[1] == ':' ? "\\\\?\\" : "",
           path);
  for (char* c = spelled; *c != '\0'; ++c) *c = *c == '/' ? '\\' : *c;
  return to_wide(spelled);
}

void* open_library(const char* path) {
  return LoadLibraryExW(runtime_path(path), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
}

void* open_library_for_all(const char* path) { return open_library(path); }

/// SetDllDirectory takes the working directory out of the search. It came just before PATH.
static void put_working_directory_on_path(void) {
  static wchar_t list[2 * kLongestPath];
  const DWORD length = GetCurrentDirectoryW(kLongestPath, list);
  if (length == 0 || length >= kLongestPath) return;
  list[length] = L';';
  GetEnvironmentVariableW(L"PATH", list + length + 1, kLongestPath);
  SetEnvironmentVariableW(L"PATH", list);
}

// Windows looks for a bare name, such as cuDNN's, beside the program. This program is in a temporary
// directory.
void search_as_program_beside(const char* library) {
  static const wchar_t kPrograms[] = L"*.exe";
  static wchar_t path[kLongestPath + sizeof(kPrograms)];
  lstrcpynW(path, runtime_path(library), kLongestPath);
  wchar_t* name = wcsrchr(path, L'\\');
  if (name++ == NULL) return;
  memcpy(name, kPrograms, sizeof(kPrograms));
  WIN32_FIND_DATAW program;
  HANDLE search = FindFirstFileW(path, &program);
  if (search == INVALID_HANDLE_VALUE) return;
  FindClose(search);
  *name = L'\0';
  if (SetDllDirectoryW(path)) put_working_directory_on_path();
}

const char* library_error(void) {
  static char message[1024];
  const DWORD code = GetLastError();
  wchar_t words[256] = L"";
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
                 NULL, code, 0, words, 256, NULL);
  snprintf(message, sizeof(message), "LoadLibrary failed with error %lu: %s", code, to_narrow(words));
  return message;
}

void* library_function(void* library, const char* name) { return (void*)GetProcAddress(library, name); }

void put_loaded_libraries(void) {
  static HMODULE modules[kMostModules];
  static wchar_t path[kLongestPath];
  DWORD size = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules, sizeof(modules), &size);
  // The first module is this program, whose path differs each time.
  for (DWORD i = 1; i < size / sizeof(HMODULE) && i < kMostModules; ++i) {
    if (i > 1) put(", ");
    put_string(GetModuleFileNameW(modules[i], path, kLongestPath) > 0 ? to_narrow(path) : "");
  }
}

FILE* open_file(const char* path, bool to_write) {
  return _wfopen(runtime_path(path), to_write ? L"wb" : L"rb");
}

long long nanoseconds_now(void) {
  LARGE_INTEGER ticks;
  LARGE_INTEGER per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return (long long)((double)ticks.QuadPart * 1e9 / (double)per_second.QuadPart);
}

void prepare_streams(void) {
  for (int stream = 0; stream < 3; ++stream) _setmode(stream, _O_BINARY);
}

void leave_at_once(void) {
  // Even _exit would call each DLL once more.
  TerminateProcess(GetCurrentProcess(), 0);
  _exit(0);
}
