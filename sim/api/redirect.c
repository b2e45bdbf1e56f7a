/* redirect.c: takes over from NVIDIA's runtime where it is linked into a program or a library.
 *
 * Calls to a static runtime never reach the dynamic loader, so preloading does not catch them. But
 * the symbol table names every entry point, so we overwrite the start of each with a jump to ours.
 * This must be done before the object's constructors register its kernels, and so possibly before
 * any library's, ours included: nothing here uses more than the C library.
 */
#include "sim/api/entry.h"
#include "sim/runtime/loader/elf_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* An indirect jump to the address that is stored right after these instructions. */
#if defined(__x86_64__)
static const uint8_t jump_code[] = {0xff, 0x25, 0, 0, 0, 0}; /* jmp *0(%rip) */
#elif defined(__aarch64__)
static const uint32_t jump_code[] = {0x58000050, 0xd61f0200}; /* ldr x16, .+8; br x16 */
#endif

enum { JUMP_BYTES = sizeof jump_code + sizeof(void *), FUNCTION_ALIGNMENT = 16 };

/* The name of a function that may be one of the runtime's, or NULL. */
static const char *entry_point(const ElfSymbols *symbols, size_t index, Elf64_Sym *symbol)
{
    const char *name = elf_symbol(symbols, index, symbol);
    bool is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
    return is_function && (strncmp(name, "cuda", 4) == 0 || strncmp(name, "__cuda", 6) == 0) ? name
                                                                                             : NULL;
}

/* NVIDIA's runtime, as it is linked into an object. */
typedef struct linked_runtime {
    ElfSymbols symbols;
    uint64_t start;      /* where its entry points begin; 0 if there is no runtime */
    const char *version; /* the symbol version that the shared runtime of that CUDA would have */
} LinkedRuntime;

static LinkedRuntime find_runtime(ElfSymbols symbols)
{
    LinkedRuntime runtime = {symbols, 0, "libcudart.so.13"};
    for (size_t i = 0; i < symbols.count; i++) {
        Elf64_Sym symbol;
        const char *name = entry_point(&symbols, i, &symbol);
        if (name && strcmp(name, "__cudaRegisterFatBinary") == 0)
            runtime.start = symbol.st_value;
        if (name && strcmp(name, "cudaThreadSynchronize") == 0)
            runtime.version = "libcudart.so.12";
    }
    return runtime;
}

/* The name of an entry point that can be overwritten, or NULL. A function that is shorter than the
 * jump still can if it is aligned, since padding then follows it. The program's own code comes
 * before the runtime's, and can have static functions of the same names, which must stay: CUDA 12
 * wraps cudaLaunchKernel_ptsz in a cudaLaunchKernel. */
static const char *replaceable(const LinkedRuntime *runtime, size_t index, Elf64_Sym *symbol)
{
    const char *name = entry_point(&runtime->symbols, index, symbol);
    bool fits = symbol->st_size >= JUMP_BYTES || symbol->st_value % FUNCTION_ALIGNMENT == 0;
    bool is_own = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL && symbol->st_value < runtime->start;
    return name && fits && !is_own && strncmp(name, "__cudart", 8) != 0 ? name : NULL;
}

/* Sets the protection of all pages from the first entry point to the last. One mprotect is much
 * quicker than one for each function. */
static bool protect(const struct link_map *object, const LinkedRuntime *runtime, int protection)
{
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < runtime->symbols.count; i++) {
        Elf64_Sym symbol;
        if (replaceable(runtime, i, &symbol)) {
            start = MIN(start, object->l_addr + symbol.st_value);
            end = MAX(end, object->l_addr + symbol.st_value + JUMP_BYTES);
        }
    }
    start -= start % sysconf(_SC_PAGESIZE);
    return mprotect((void *)start, end - start, protection) == 0;
}

static void write_jump(char *code, const void *target)
{
    memcpy(code, jump_code, sizeof jump_code);
    memcpy(code + sizeof jump_code, &target, sizeof target);
    __builtin___clear_cache(code, code + JUMP_BYTES);
}

static bool redirect_all(const struct link_map *object, const LinkedRuntime *runtime)
{
    if (!protect(object, runtime, PROT_READ | PROT_WRITE | PROT_EXEC))
        return false;
    for (size_t i = 0; i < runtime->symbols.count; i++) {
        Elf64_Sym symbol;
        const char *name = replaceable(runtime, i, &symbol);
        if (!name)
            continue;
        void *ours = dlvsym(RTLD_DEFAULT, name, runtime->version);
        ours = ours ? ours : dlsym(RTLD_DEFAULT, name);
        char *theirs = (char *)(object->l_addr + symbol.st_value);
        if (ours && ours != theirs)
            write_jump(theirs, ours);
    }
    dlerror();
    return protect(object, runtime, PROT_READ | PROT_EXEC);
}

static void redirect_object(const struct link_map *object)
{
    const char *path = *object->l_name ? object->l_name : "/proc/self/exe";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    void *bytes = descriptor >= 0 && fstat(descriptor, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    close(descriptor);
    if (bytes == MAP_FAILED)
        return;
    Span file = {bytes, status.st_size};
    /* A program can load NVIDIA's shared runtime by its path, bypassing ours. That library has only
     * a dynamic symbol table. */
    ElfSymbols symbols = elf_symbols(file, strstr(path, "/libcudart.") ? SHT_DYNSYM : SHT_SYMTAB);
    LinkedRuntime runtime = find_runtime(symbols);
    if (runtime.start && !redirect_all(object, &runtime))
        dprintf(STDERR_FILENO, "warpsim: %s: its CUDA runtime cannot be replaced: %s\n", path,
                strerror(errno));
    munmap(bytes, status.st_size);
}

static const struct link_map *object_at(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP);
    return object;
}

/* If this library is built with a sanitizer and the program is not (a shell, say), the sanitizer
 * has not been initialised when the hook below runs. */
#if defined(__SANITIZE_ADDRESS__)
void __asan_init(void);
#define START_SANITIZER() __asan_init()
#elif defined(__SANITIZE_THREAD__)
void __tsan_init(void);
#define START_SANITIZER() __tsan_init()
#else
#define START_SANITIZER() ((void)0)
#endif

/* Every program and library, also one from dlopen, calls this profiling hook just before its
 * constructors if anything defines it. It is the only export that is not CUDA's. */
__attribute__((no_sanitize("address", "thread"))) void __gmon_start__(void);
EXPORTED(void, __gmon_start__, (void))
{
    START_SANITIZER();
    int saved = errno;
    const struct link_map *object = object_at(__builtin_return_address(0));
    if (object && object != object_at(jump_code))
        redirect_object(object);
    errno = saved;
}
