/* Where threads are blocked, from /proc. */
#include "sites.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

/* Of the looks. A wait that is seen less often could not cost a point. */
static const double least_share = 0.015;

typedef struct {
    uint64_t start, end, offset, device, inode;
} Mapping;

static FILE *open_maps(int process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/maps", process);
    return fopen(path, "re");
}

static bool next_code(FILE *maps, Mapping *mapping) {
    char mode[8];
    uint64_t minor;
    while (maps && fscanf(maps,
                          "%" SCNx64 "-%" SCNx64 " %7s %" SCNx64 " %" SCNx64 ":%" SCNx64 " %" SCNu64
                          "%*[^\n]",
                          &mapping->start, &mapping->end, mode, &mapping->offset, &mapping->device,
                          &minor, &mapping->inode) == 7)
        if (mode[2] == 'x' && mapping->inode) {
            mapping->device = mapping->device << 32 | minor;
            return true;
        }
    return false;
}

static Site *site_at(Sites *sites, int process, uintptr_t address) {
    Site *site = sites->all, *const end = sites->all + sites->count;
    for (; site < end; site++)
        if (site->process == process && site->address == address)
            return site;
    FILE *maps = open_maps(process);
    Mapping mapping;
    bool found = false;
    while (!found && next_code(maps, &mapping))
        found = address >= mapping.start && address < mapping.end;
    if (maps)
        fclose(maps);
    if (!found)
        return NULL;
    const Site new = {mapping.device, mapping.inode, address - mapping.start + mapping.offset};
    for (site = sites->all; site < end && (site->device != new.device || site->inode != new.inode ||
                                           site->offset != new.offset);)
        site++;
    if (site == sites->all + MOST_SITES)
        return NULL;
    if (site == end)
        sites->all[sites->count++] = new;
    site->process = process;
    site->address = address;
    return site;
}

static bool is_between_threads(long call) {
    return call == SYS_futex || call == SYS_wait4 || call == SYS_waitid;
}

static bool starts_a_process(long call) {
#ifdef SYS_vfork
    if (call == SYS_vfork)
        return true;
#endif
    return call == SYS_clone || call == SYS_clone3 || call == SYS_execve;
}

void sites_look(Sites *sites, int process, int thread) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/syscall", process, thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    long call;
    uintptr_t address;
    const int read = fscanf(file, "%ld %*x %*x %*x %*x %*x %*x %*x %" SCNxPTR, &call, &address);
    fclose(file);
    sites->saw_io_uring |= read == 2 && call == SYS_io_uring_enter;
    Site *site = read == 2 && !starts_a_process(call) ? site_at(sites, process, address) : NULL;
    if (site) {
        site->between_threads = (site->between_threads || !site->seen) && is_between_threads(call);
        site->seen++;
    }
}

static int by_worth(const void *a, const void *b) {
    const Site *left = a, *right = b;
    return left->between_threads != right->between_threads
               ? ORDER(left->between_threads, right->between_threads)
               : ORDER(right->seen, left->seen);
}

/* Waits between threads need no delay. They get breakpoints only so that their time is not taken
 * for that of the next wait. */
void sites_choose(Sites *sites) {
    size_t kept = 0;
    for (const Site *site = sites->all; site < sites->all + sites->count; site++)
        if (site->seen > 1 && (double)site->seen >= least_share * (double)sites->rounds)
            sites->all[kept++] = *site;
    qsort(sites->all, kept, sizeof *sites->all, by_worth);
    sites->count =
        sites->all->between_threads ? 0 : (size_t)clamp((int64_t)kept, 0, MOST_BREAKPOINTS);
}

void sites_locate(const Sites *sites, int process, uintptr_t addresses[MOST_BREAKPOINTS]) {
    memset(addresses, 0, MOST_BREAKPOINTS * sizeof *addresses);
    FILE *maps = sites->count ? open_maps(process) : NULL;
    for (Mapping mapping; next_code(maps, &mapping);)
        for (size_t index = 0; index < sites->count; index++) {
            const Site *site = &sites->all[index];
            if (site->device == mapping.device && site->inode == mapping.inode &&
                site->offset - mapping.offset < mapping.end - mapping.start)
                addresses[index] = mapping.start + site->offset - mapping.offset;
        }
    if (maps)
        fclose(maps);
}
