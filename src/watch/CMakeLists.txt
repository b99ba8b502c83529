# Runs the user's program with hooks in it, and records what ONNX Runtime did there. It gives no verdict.
ortvet_layer(watch USES probes)

file(GLOB hooks CONFIGURE_DEPENDS hooks/python/*.py)
list(APPEND hooks "${PROJECT_SOURCE_DIR}/probes/children/python/ortvet_interpreter.py")

# The hook for LD_AUDIT makes its own system calls, so it exists only for the CPUs that system.c knows.
include(CheckCSourceCompiles)
check_c_source_compiles([[
  #if !defined(__linux__) || !(defined(__x86_64__) || defined(__aarch64__) || __ARM_ARCH >= 7)
  #error
  #endif
  int main(void) { return 0; }]] ORTVET_HAS_NATIVE_HOOK)
if(ORTVET_HAS_NATIVE_HOOK)
  file(GLOB sources CONFIGURE_DEPENDS hooks/native/*.c)
  add_library(ortvet-hook MODULE ${sources})
  set_target_properties(ortvet-hook PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden PREFIX "" UNITY_BUILD OFF)
  include(CheckCCompilerFlag)
  check_c_compiler_flag(-mno-outline-atomics ORTVET_HAS_OUTLINE_ATOMICS)
  target_compile_options(ortvet-hook PRIVATE -O2 -ffreestanding -fno-stack-protector -U_FORTIFY_SOURCE)
  if(ORTVET_HAS_OUTLINE_ATOMICS AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
    target_compile_options(ortvet-hook PRIVATE -mno-outline-atomics)
  endif()
  target_link_options(ortvet-hook PRIVATE -nostdlib -s -Wl,-z,defs -Wl,-z,noexecstack)
  ortvet_warnings(ortvet-hook)
  list(APPEND hooks $<TARGET_FILE:ortvet-hook>)
endif()
ortvet_embed(ortvet_watch embedded_hooks ${hooks})
