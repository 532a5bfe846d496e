// Keeps the real libamdhip64 from answering any call. This is a library for LD_AUDIT.
//
// The loader still finds and maps libamdhip64, so a wrong rpath or symbol version fails as it would
// on a GPU. But preloading replaces only the functions that preload.c names, and does not affect a
// dlsym on libamdhip64's handle. So before anything is bound to libamdhip64, each function in its
// symbol table is pointed at its namesake in preload.c, or else at a stub that ends the program.

#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kFailureStatus = 70, kStubs = 1024 };

struct library {
  uintptr_t base;
  const char* soname;
  const char* strings;
  ElfW(Sym)* symbols;
  size_t symbol_count;
};

static struct library preloaded;

_Noreturn static void fail(const char* what) {
  fprintf(stderr, "simulate: %s\n", what);
  _exit(kFailureStatus);
}

// A GNU hash table has no count. The last symbol ends the chain that starts last.
static size_t count_symbols(const uint32_t* table) {
  uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2], last = 0;
  const uint32_t* buckets = (const uint32_t*)((const ElfW(Addr)*)(table + 4) + filter_words);
  const uint32_t* chains = buckets + bucket_count;
  for (uint32_t i = 0; i < bucket_count; i++) {
    if (buckets[i] > last) last = buckets[i];
  }
  if (last < first_hashed) return first_hashed;
  while ((chains[last - first_hashed] & 1) == 0) last++;
  return last + 1;
}

static struct library read_library(const struct link_map* map) {
  struct library library = {.base = map->l_addr, .soname = ""};
  const ElfW(Dyn)* soname = NULL;
  for (const ElfW(Dyn)* entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
    // The loader has already added the base, unless the dynamic section is read-only.
    void* address = (void*)(entry->d_un.d_ptr + (entry->d_un.d_ptr < library.base ? library.base : 0));
    if (entry->d_tag == DT_SONAME) soname = entry;
    if (entry->d_tag == DT_STRTAB) library.strings = address;
    if (entry->d_tag == DT_SYMTAB) library.symbols = address;
    if (entry->d_tag == DT_HASH) library.symbol_count = ((const uint32_t*)address)[1];
    if (entry->d_tag == DT_GNU_HASH) library.symbol_count = count_symbols(address);
  }
  if (soname) library.soname = library.strings + soname->d_un.d_val;
  return library;
}

static int defines_function(const ElfW(Sym)* symbol) {
  return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

// Returns the address of a function of preload.c, or 0.
static uintptr_t simulated(const char* name) {
  for (size_t i = 0; i < preloaded.symbol_count; i++) {
    const ElfW(Sym)* symbol = &preloaded.symbols[i];
    if (defines_function(symbol) && strcmp(preloaded.strings + symbol->st_name, name) == 0) {
      return preloaded.base + symbol->st_value;
    }
  }
  return 0;
}

// A stub knows which function it replaces only by being a function of its own. Its number is in octal.
static const char* stub_names[kStubs];

static void unknown_call(const char* name) { ((void (*)(const char*))simulated("simulate_unknown_call"))(name); }

#define TIMES_8(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define TIMES_64(F, n) \
  TIMES_8(F, n##0) TIMES_8(F, n##1) TIMES_8(F, n##2) TIMES_8(F, n##3) TIMES_8(F, n##4) TIMES_8(F, n##5) TIMES_8(F, n##6) TIMES_8(F, n##7)
#define TIMES_512(F, n) \
  TIMES_64(F, n##0) TIMES_64(F, n##1) TIMES_64(F, n##2) TIMES_64(F, n##3) TIMES_64(F, n##4) TIMES_64(F, n##5) TIMES_64(F, n##6) TIMES_64(F, n##7)
#define EACH_STUB(F) TIMES_512(F, 00) TIMES_512(F, 01)

#define DEFINE_STUB(n) \
  static void stub_##n(void) { unknown_call(stub_names[n]); }
#define LIST_STUB(n) stub_##n,

EACH_STUB(DEFINE_STUB)
static void (*const stubs[kStubs])(void) = {EACH_STUB(LIST_STUB)};

// A library that is opened again gets the same stubs.
static uintptr_t stub_for(const char* name) {
  for (size_t i = 0; i < kStubs; i++) {
    if (!stub_names[i] && !(stub_names[i] = strdup(name))) break;
    if (strcmp(stub_names[i], name) == 0) return (uintptr_t)stubs[i];
  }
  fail("libamdhip64 has more functions than audit.c has stubs");
}

static void redirect(const struct library* hip) {
  if (!preloaded.symbols) fail("the program has removed the simulator from LD_PRELOAD");
  // The table may share its pages with code or with data, so they get every permission.
  uintptr_t start = (uintptr_t)hip->symbols & -(uintptr_t)getpagesize();
  uintptr_t end = (uintptr_t)(hip->symbols + hip->symbol_count);
  if (mprotect((void*)start, end - start, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    fail("cannot write to the symbol table of libamdhip64");
  }
  for (size_t i = 0; i < hip->symbol_count; i++) {
    ElfW(Sym)* symbol = &hip->symbols[i];
    const char* name = hip->strings + symbol->st_name;
    if (defines_function(symbol) && strstr(name, "hip")) {
      uintptr_t address = simulated(name);
      symbol->st_value = (address ? address : stub_for(name)) - hip->base;
    }
  }
}

unsigned la_version(unsigned version) { return LAV_CURRENT; }

unsigned la_objopen(struct link_map* map, Lmid_t link_namespace, uintptr_t* cookie) {
  struct library library = read_library(map);
  if (strcmp(library.soname, "libsimulate_preload.so") == 0) preloaded = library;
  if (strncmp(library.soname, "libamdhip64.", strlen("libamdhip64.")) == 0) redirect(&library);
  return 0;
}
