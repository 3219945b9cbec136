/* Runs a library that implements kernelproof.h for a harness on another machine, over stdin and stdout.
 *
 *     cc -O2 runner.c -o kernelproof-runner -ldl -lm -pthread
 *
 * A frame is four words (magic and version, kind, the payload's size, a checksum of the payload), a checksum of those
 * four, and the payload. A word is 8 bytes, little-endian. A blob is a word with its size, then its bytes, and zeros up
 * to the next word: at least one. `serve` shows the fields of each kind. */
#define _GNU_SOURCE
#include "kernelproof.h"

#include <dlfcn.h>
#include <fenv.h>
#include <float.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define MAGIC 0x313030524E52504Bu /* "KPRNR001" */
#define GUARD ((size_t)2 << 20)
#define SMALLEST_ARENA ((size_t)1 << 20)
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { HELLO, LOAD, CONFIGURE, SUPPORTS, MEMORY, PREPARE, RUN, RELEASE, DECLARATIONS, DIED, WORKSPACE };

static int requests, replies;
static volatile sig_atomic_t in_library;

static void fail(const char *why) {
    fprintf(stderr, "kernelproof-runner: %s\n", why);
    _exit(1);
}

static void *grown(void *memory, size_t size) {
    if (!(memory = realloc(memory, size + 1))) fail("out of memory");
    return memory;
}

/* Frames. */

typedef struct {
    uint64_t *words;
    size_t count, room;
} payload;

static payload request, reply;
static size_t taken;

static uint64_t checksum(const uint64_t *words, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += words[i] * (2 * (uint64_t)i + 1);
    return sum;
}

static void transfer(int descriptor, void *memory, size_t size) {
    for (char *at = memory; size;) {
        ssize_t done = descriptor == requests ? read(descriptor, at, size) : write(descriptor, at, size);
        if (done <= 0) _exit(0); /* the harness has gone */
        at += done, size -= done;
    }
}

static void send_frame(uint64_t kind, uint64_t *words, size_t count) {
    uint64_t header[5] = {MAGIC, kind, 8 * (uint64_t)count, checksum(words, count)};
    header[4] = checksum(header, 4);
    transfer(replies, header, sizeof header);
    transfer(replies, words, 8 * count);
}

static uint64_t receive_frame(void) {
    uint64_t header[5];
    transfer(requests, header, sizeof header);
    if (header[0] != MAGIC || header[4] != checksum(header, 4)) fail("garbled request");
    request.count = header[2] / 8, request.words = grown(request.words, header[2]), taken = 0;
    transfer(requests, request.words, header[2]);
    if (header[3] != checksum(request.words, request.count)) fail("garbled request");
    return header[1];
}

static uint64_t *take(size_t count) {
    if (count > request.count - taken) fail("short request");
    return request.words + (taken += count) - count;
}

static int64_t word(void) { return *take(1); }

static void *blob(int64_t *size) {
    int64_t own = word();
    if (size) *size = own;
    return take(own / 8 + 1);
}

static void put_word(uint64_t value) {
    if (reply.count == reply.room) reply.words = grown(reply.words, 8 * (reply.room = 2 * reply.room + 64));
    reply.words[reply.count++] = value;
}

static void put_blob(const void *bytes, size_t size) {
    put_word(size);
    for (size_t i = 0; i <= size / 8; i++) put_word(0);
    if (size) memcpy(reply.words + reply.count - size / 8 - 1, bytes, size);
}

static void put_text(const char *text) { put_blob(text, text ? strlen(text) : 0); }

/* Memory. A zone is a tensor with its padding and canaries. It lies against one of the two guards of its arena. */

typedef struct {
    char *arena, *start;
    const char *sent;
    size_t capacity, size;
} zone;

static zone *zones;
static size_t zone_count, zones_in_use;

static void take_zones(void) {
    size_t count = word();
    for (zones_in_use = 0; zone_count < count; zone_count++) {
        zones = grown(zones, (zone_count + 1) * sizeof *zones);
        zones[zone_count] = (zone){0};
    }
    for (zone *z = zones; z < zones + count; z++, zones_in_use++) {
        int64_t at_start = word(), size;
        z->sent = blob(&size), z->size = size;
        if (z->size >= z->capacity) { /* the old one stays mapped, since a kernel may have kept an address in it */
            for (z->capacity = SMALLEST_ARENA; z->capacity <= z->size;) z->capacity *= 2;
            char *whole = mmap(NULL, z->capacity + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (whole == MAP_FAILED || mprotect(whole + GUARD, z->capacity, PROT_READ | PROT_WRITE))
                fail("out of memory");
            z->arena = whole + GUARD;
        }
        z->start = memcpy(at_start ? z->arena : z->arena + z->capacity - z->size, z->sent, z->size);
    }
}

/* Dying. A launcher may not pass on a signal, so the runner says what happened: the signal, and the guard hit. */

static const struct {
    int number;
    char name[8];
} SIGNALS[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
               {SIGILL, "SIGILL"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}};

static void on_signal(int number, siginfo_t *info, void *context) {
    uint64_t words[4] = {0, 0, -1, 0}; /* the name as a blob, the zone, and whether it was past the end */
    uintptr_t address = (uintptr_t)info->si_addr;
    (void)context;
    for (size_t i = 0; i < COUNT(SIGNALS); i++)
        if (SIGNALS[i].number == number) memcpy(&words[1], SIGNALS[i].name, words[0] = strlen(SIGNALS[i].name));
    for (size_t i = 0; i < zones_in_use && number == SIGSEGV; i++)
        if (address - ((uintptr_t)zones[i].arena - GUARD) < zones[i].capacity + 2 * GUARD)
            words[2] = i, words[3] = address >= (uintptr_t)zones[i].arena;
    send_frame(DIED, words, COUNT(words));
    _exit(1);
}

static void on_exit_call(void) {
    uint64_t words[4] = {0, 0, -1, 0};
    if (in_library) send_frame(DIED, words, COUNT(words));
}

/* A kernel that hangs must not outlive the link. */
static void *watch_link(void *unused) {
    struct pollfd link = {requests, POLLRDHUP, 0};
    while (poll(&link, 1, -1) <= 0) continue;
    _exit(0);
    return unused;
}

static void guard_process(void) {
    static char stack[1 << 16]; /* a stack overflow leaves none */
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < COUNT(SIGNALS); i++) sigaction(SIGNALS[i].number, &action, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    atexit(on_exit_call);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch_link, NULL)) fail("cannot start a thread");
}

/* The library. */

static const char *const EXPORTS[] = {"kp_abi_version", "kp_supports",  "kp_run",          "kp_memory",   "kp_prepare",
                                      "kp_release",     "kp_configure", "kp_declarations", "kp_workspace"};
static void *library;
static fenv_t usual_environment;

#define CALL(function) ((__typeof__(&function))dlsym(library, #function))

/* From a path on this machine, or from its content. */
static void load(void) {
    int64_t size;
    const char *path = blob(NULL), *content = blob(&size), *folder = getenv("TMPDIR");
    char copy[4096];
    if (size) {
        snprintf(copy, sizeof copy, "%s/kernelproof-XXXXXX", folder ? folder : "/tmp");
        FILE *file = fdopen(mkstemp(copy), "wb");
        if (!file || !fwrite(content, size, 1, file) || fclose(file)) fail("cannot write to /tmp; set TMPDIR");
        path = copy;
    }
    library = dlopen(path, RTLD_NOW);
    if (size) unlink(copy);
    put_text(library ? NULL : dlerror());
    put_word(library && CALL(kp_abi_version) ? CALL(kp_abi_version)() : KP_ABI_VERSION);
    for (size_t i = 0; i < COUNT(EXPORTS) && library; i++) put_word(dlsym(library, EXPORTS[i]) != NULL);
}

static kp_tensor take_tensor(void) {
    kp_tensor tensor = {0};
    tensor.name = blob(NULL), tensor.dtype = blob(NULL);
    int64_t place = word(), offset = word();
    tensor.data = place < 0 ? NULL : zones[place].start + offset;
    tensor.shape = blob(&tensor.rank), tensor.strides = blob(NULL), tensor.rank /= 8;
    tensor.channel_axis = -1;
    if (word()) {
        tensor.scales = blob(NULL), tensor.zero_points = blob(NULL);
        tensor.channel_axis = word(), tensor.block_size = word();
    }
    return tensor;
}

static kp_attribute take_attribute(void) {
    kp_attribute attribute = {0};
    attribute.name = blob(NULL);
    if (word()) attribute.text = blob(NULL);
    else attribute.ints = blob(&attribute.count), attribute.floats = blob(NULL), attribute.count /= 8;
    return attribute;
}

static const char *changed_control(void) {
    volatile float smallest = FLT_MIN, half = smallest / 2;
    return fegetround() != FE_TONEAREST ? "the rounding mode" : half * 2 != smallest ? "flush-to-zero" : NULL;
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * (int64_t)1000000000 + now.tv_nsec;
}

static void invoke(kp_status (*function)(kp_call *)) {
    kp_call call = {0};
    take_zones();
    call.op = blob(NULL), call.dtype = blob(NULL), call.state = (void *)(uintptr_t)word();
    call.input_count = word(), call.output_count = word(), call.attribute_count = word();
    kp_tensor tensors[call.input_count + call.output_count + 1];
    kp_attribute attributes[call.attribute_count + 1];
    for (int64_t i = 0; i < call.input_count + call.output_count; i++) tensors[i] = take_tensor();
    for (int64_t i = 0; i < call.attribute_count; i++) attributes[i] = take_attribute();
    call.inputs = tensors, call.outputs = tensors + call.input_count, call.attributes = attributes;

    int64_t start = nanoseconds(), status = function(&call), elapsed = nanoseconds() - start;
    put_word(status), put_text(call.message), put_word((uintptr_t)call.state), put_word(elapsed);
    put_text(changed_control());
    for (zone *z = zones; z < zones + zones_in_use; z++) /* an empty blob stands for no change */
        put_blob(z->start, memcmp(z->start, z->sent, z->size) ? z->size : 0);
}

static int64_t workspace_bytes;
static kp_status ask_workspace(kp_call *call) { return CALL(kp_workspace)(call, &workspace_bytes); }

static void serve(uint64_t kind) {
    const char *first = NULL, *second = NULL, *parameters = NULL;
    kp_needs needs = {0};
    if (kind == CONFIGURE || kind == SUPPORTS || kind == MEMORY) first = blob(NULL), second = blob(NULL);
    switch (kind) {
    case LOAD: load(); break;
    case CONFIGURE: put_word(CALL(kp_configure)(first, second)); break;
    case SUPPORTS: put_word(CALL(kp_supports)(first, second, &parameters)), put_text(parameters); break;
    case MEMORY: CALL(kp_memory)(first, second, blob(NULL), &needs), put_blob(&needs, sizeof needs); break;
    case PREPARE: invoke(CALL(kp_prepare)); break;
    case RUN: invoke(CALL(kp_run)); break;
    case WORKSPACE: workspace_bytes = 0, invoke(ask_workspace), put_word(workspace_bytes); break;
    case RELEASE: CALL(kp_release)((void *)(uintptr_t)word()); break;
    case DECLARATIONS: put_text(CALL(kp_declarations)()); break;
    default: fail("unknown request");
    }
}

int main(void) {
    /* Whatever the library prints goes to stderr, and it reads nothing of ours. */
    requests = dup(0), replies = dup(1);
    if (requests < 0 || replies < 0 || dup2(2, 1) < 0 || !freopen("/dev/null", "r", stdin)) fail("no stdin or stdout");
    setvbuf(stdout, NULL, _IONBF, 0);
    fegetenv(&usual_environment);
    guard_process();
    for (uint64_t kind = HELLO;;) {
        send_frame(kind, reply.words, reply.count);
        kind = receive_frame(), reply.count = 0, in_library = 1;
        serve(kind);
        in_library = 0;
        fesetenv(&usual_environment);
    }
}
