// The child that loads ONNX Runtime's C API and GPU drivers. It is embedded in ortvet.
//
// It is C because a C++ program would load the system's libstdc++ first, and a runtime that comes with a
// newer one, as conda's does, would then fail to load.
//
// It uses the same protocol as probes/children/python: it reads a request, and writes one JSON record for
// each step.
#pragma once

#include <stdbool.h>
#include <stdio.h>

/// The request's `index`th value of that name, or null.
const char* request_value(const char* name, int index);
/// The same value as a number, or 0.
long long request_number(const char* name, int index);

/// Adds to the members of the step's result, as printf would.
__attribute__((format(printf, 1, 2))) void put(const char* format, ...);
void put_string(const char* text);
/// Writes `"name": "text", `.
void put_member(const char* name, const char* text);

/// Ends the step with this error message. Returns false.
bool refuse(const char* message);

/// The steps for ONNX Runtime. The others use the library that `load_runtime` loaded.
bool load_runtime(void);
bool create_session(void);
bool place_nodes(void);
bool run_session(void);
bool measure_limits(void);
/// The steps of a trial.
bool load_model(void);
bool run_first(void);
bool time_runs(void);

bool describe_nvidia(void);
/// These two steps work only on Windows.
bool list_gpus(void);
bool list_npus(void);

// The functions that differ between systems. All text is UTF-8.

/// Opens a library as ONNX Runtime opens a provider. On Windows, the library's own directory is searched
/// first for its imports.
void* open_library(const char* path);
/// The libraries that are opened later can use its functions, as Python's modules use those of Python.
void* open_library_for_all(const char* path);
/// On Windows, if there is an .exe beside this library, DLLs are from now on searched for as in that program.
void search_as_program_beside(const char* library);
const char* library_error(void);
void* library_function(void* library, const char* name);
/// Writes the path of each library in this process, with commas between.
void put_loaded_libraries(void);
/// Converts a path to the form that ONNX Runtime takes. The result is valid until the next call.
const void* runtime_path(const char* path);
FILE* open_file(const char* path, bool to_write);
/// A clock that never goes back.
long long nanoseconds_now(void);
/// Puts the standard streams in binary mode.
void prepare_streams(void);
/// Exits without running library destructors, which could hang or crash.
_Noreturn void leave_at_once(void);
