#include "scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "io/file.h"

static Memory memory;
static photic_error error;

static photic_status write_text(void *text, FILE *file, photic_error *unused) {
    (void)unused;
    (void)fputs(text, file);
    return PHOTIC_OK;
}

static photic_status write_half_and_fail(void *text, FILE *file, photic_error *cause) {
    write_text(text, file, cause);
    return fail(cause, PHOTIC_FAILED, "gave up");
}

static void save(const char *path, char *text) { assert_int_equal(file_replace(path, write_text, text, &error), 0); }

static void assert_holds(const char *path, const char *text) {
    Bytes bytes;
    assert_int_equal(file_read(&memory, path, &bytes, &error), PHOTIC_OK);
    assert_int_equal(bytes.size, strlen(text));
    assert_string_equal((char *)bytes.data, text);
    memory_free(bytes.data);
}

static int files_here(void) {
    int count = -2;
    DIR *folder = opendir(".");
    assert_non_null(folder);
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static mode_t mode_of(const char *path) {
    struct stat facts;
    assert_int_equal(lstat(path, &facts), 0);
    return facts.st_mode;
}

static void a_failed_write_keeps_the_old_file(void **state) {
    (void)state;
    save("a", "old");
    assert_int_equal(file_replace("a", write_half_and_fail, "new", &error), PHOTIC_FAILED);
    assert_string_equal(error.message, "a: gave up");
    assert_holds("a", "old");
    assert_int_equal(files_here(), 1);
}

static void running_out_of_room_keeps_the_old_file(void **state) {
    (void)state;
    save("a", "old");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    photic_status status = file_replace("a", write_text, "more than four bytes", &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, PHOTIC_FAILED);
    assert_string_equal(error.message, "a: cannot write it: File too large");
    assert_holds("a", "old");
    assert_int_equal(files_here(), 1);
}

static void permissions_follow_the_umask_or_the_old_file(void **state) {
    (void)state;
    mode_t before = umask(027);
    save("a", "1");
    assert_int_equal(mode_of("a") & ACCESSPERMS, 0640);
    chmod("a", 0664);
    save("a", "2");
    assert_int_equal(mode_of("a") & ACCESSPERMS, 0664);
    assert_int_equal(umask(before), 027);
}

static void links_and_fifos_stay_what_they_are(void **state) {
    (void)state;
    assert_int_equal(mkdir("folder", 0700) || symlink("real", "folder/link") || mkfifo("fifo", 0600), 0);
    save("folder/link", "first");
    save("folder/link", "second");
    assert_true(S_ISLNK(mode_of("folder/link")));
    assert_holds("folder/real", "second");

    char received[8] = {0};
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    assert_true(reader >= 0);
    save("fifo", "piped");
    assert_int_equal(read(reader, received, sizeof received), 5);
    assert_string_equal(received, "piped");
    assert_true(S_ISFIFO(mode_of("fifo")));
    close(reader);
}

static void wrong_paths_are_refused_by_name(void **state) {
    (void)state;
    Bytes bytes;
    assert_int_equal(mkfifo("fifo", 0600) || symlink("loop", "loop"), 0);
    assert_refused(file_read(&memory, "absent", &bytes, &error), error, "absent: cannot open it: No such file");
    assert_refused(file_read(&memory, ".", &bytes, &error), error, "a folder");
    assert_refused(file_read(&memory, "fifo", &bytes, &error), error, "not a regular file");
    assert_refused(file_check_replaceable("absent/a", &error), error, "absent/a: cannot create");
    assert_refused(file_check_replaceable(".", &error), error, "a folder");
    assert_refused(file_check_replaceable("loop", &error), error, "symbolic links");
    assert_int_equal(file_check_replaceable("fine", &error), PHOTIC_OK);
    assert_int_equal(files_here(), 2);
}

static void paths_are_joined_and_told_apart(void **state) {
    (void)state;
    const char *cases[][3] = {
        {"a/b.gltf", "c.png", "a/c.png"}, {"b", "c", "c"}, {"/b", "c", "/c"}, {"a/b", "/c", "/c"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *path = path_beside(&memory, cases[i][0], cases[i][1]);
        assert_string_equal(path, cases[i][2]);
        memory_free(path);
    }
    assert_true(path_has_extension("A.PnG", ".png"));
    assert_false(path_has_extension("png", ".png"));
    assert_false(path_has_extension("a.png.txt", ".png"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_failed_write_keeps_the_old_file),
        scratch_test(running_out_of_room_keeps_the_old_file),
        scratch_test(permissions_follow_the_umask_or_the_old_file),
        scratch_test(links_and_fifos_stay_what_they_are),
        scratch_test(wrong_paths_are_refused_by_name),
        cmocka_unit_test(paths_are_joined_and_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
