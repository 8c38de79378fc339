#include "arguments.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

static photic_status refuse_flag(const Command *command, const Flags *flags, const char *word, const char *name,
                                 photic_error *error) {
    const char *names[MAX_FLAGS + 1] = {"help"};
    for (size_t i = 0; i < flags->count; i++) names[i + 1] = flags->items[i].name;
    return refuse(error, "unknown option %.*s; the nearest is --%s (see photic %s --help)", (int)strcspn(word, "="),
                  word, photic_option_nearest(name, names, flags->count + 1), command->name);
}

static photic_status try_value(photic_group group, const char *name, const char *text, photic_error *error) {
    AnyOptions scratch = defaults_of(group);
    return photic_option_parse(group, &scratch, name, text, error);
}

bool looks_like_color(const char *text) { return text[0] == '#' || !text[strspn(text, "0123456789.,eE+- ")]; }

/* The value of --environment or --backdrop says itself whether it is a type, a colour or a file. */
static photic_status choose_option(Setting *setting, photic_error *error) {
    photic_group group = setting->flag->group;
    const char *text = setting->text, *name = "file";
    bool exists = access(text, F_OK) == 0;
    if (try_value(group, "type", text, NULL) == PHOTIC_OK)
        name = "type";
    else if (!exists && looks_like_color(text))
        name = "color";
    else if (!exists && !strpbrk(text, "./"))
        return refuse(error, "\"%s\" is no file, no colour such as '#ffffff' or 1,1,1, and none of %s", text,
                      option_named(group, "type")->choices);
    setting->option = option_named(group, name);
    return PHOTIC_OK;
}

static photic_status check_setting(Setting *setting, photic_error *error) {
    if (setting->flag->group == PHOTIC_GROUP_COUNT)
        return *setting->text ? PHOTIC_OK : refuse(error, "the value is empty");
    if (!setting->option) TRY(choose_option(setting, error));
    TRY(try_value(setting->flag->group, setting->option->name, setting->text, error));
    /* The files of these groups are opened only after the scene, which may be slow to load. */
    bool is_read_late =
        setting->flag->group == PHOTIC_GROUP_ENVIRONMENT || setting->flag->group == PHOTIC_GROUP_BACKDROP;
    if (is_read_late && setting->option->kind == PHOTIC_OPTION_PATH && access(setting->text, R_OK) != 0)
        return refuse(error, "%s: %s", setting->text, strerror(errno));
    return PHOTIC_OK;
}

/* Understands -o, -oVALUE, --name, --name=VALUE and --no-name. `text` stays NULL where the word holds no value. */
static photic_status identify(const Command *command, const Flags *flags, const char *word, Setting *setting,
                              photic_error *error) {
    const char *start = word + strspn(word, "-"), *equals = strchr(start, '=');
    char name[sizeof flags->items->name];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    bool is_long = start == word + 2;
    if (is_long) *setting = (Setting){.flag = flag_named(flags, name), .text = equals ? equals + 1 : NULL};
    /* Otherwise -orbit would name the output file "rbit". */
    bool is_short = start == word + 1 && !flag_named(flags, name);
    for (size_t i = 0; is_short && i < flags->count; i++)
        if (flags->items[i].letter == *start)
            *setting = (Setting){.flag = &flags->items[i], .text = start[1] ? start + 1 : NULL};
    const Flag *negated = is_long && !equals && !strncmp(name, "no-", 3) ? flag_named(flags, name + 3) : NULL;
    if (!setting->flag && negated && negated->option && !negated->value)
        *setting = (Setting){.flag = negated, .text = "false"};
    if (!setting->flag) return refuse_flag(command, flags, word, name, error);
    setting->option = setting->flag->option;
    return PHOTIC_OK;
}

/* Takes the flag at words[*next] and its value. */
static photic_status parse_flag(const Command *command, char **words, int *next, Arguments *arguments,
                                photic_error *error) {
    Setting *setting = &arguments->settings[arguments->setting_count++];
    TRY(identify(command, arguments->flags, words[(*next)++], setting, error));
    const Flag *flag = setting->flag;
    if (setting->text && !flag->value && !flag->option) return refuse(error, "--%s takes no value", flag->name);
    if (!setting->text && !flag->value) setting->text = "true";
    if (!setting->text && words[*next] && strncmp(words[*next], "--", 2) != 0) setting->text = words[(*next)++];
    if (!setting->text) return refuse(error, "--%s needs a value: %s", flag->name, flag->value);
    if (check_setting(setting, error) != PHOTIC_OK) return refuse(error, "--%s: %s", flag->name, error->message);
    return PHOTIC_OK;
}

photic_status arguments_parse(const Command *command, int count, char **words, Arguments *arguments,
                              photic_error *error) {
    *arguments = (Arguments){.flags = malloc(sizeof(Flags)),
                             .settings = calloc((size_t)count + 1, sizeof(Setting)),
                             .operands = (const char **)calloc((size_t)count + 1, sizeof(char *))};
    if (!arguments->flags || !arguments->settings || !arguments->operands) return out_of_memory(error);
    flags_of(command, arguments->flags);
    bool reads_flags = true;
    for (int next = 0; next < count && !arguments->wants_help;) {
        const char *word = words[next];
        if (!reads_flags || word[0] != '-' || !word[1]) {
            arguments->operands[arguments->operand_count++] = words[next++];
        } else if (!strcmp(word, "--")) {
            reads_flags = false;
            next++;
        } else if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
            arguments->wants_help = true;
        } else {
            TRY(parse_flag(command, words, &next, arguments, error));
        }
    }
    return PHOTIC_OK;
}

void arguments_free(Arguments *arguments) {
    for (size_t i = 0; arguments->base && i < arguments->setting_count; i++) free((void *)arguments->settings[i].text);
    if (!arguments->base) free(arguments->flags);
    free(arguments->settings);
    free((void *)arguments->operands);
}

Arguments arguments_over(const Arguments *base) { return (Arguments){.flags = base->flags, .base = base}; }

photic_status arguments_add(Arguments *arguments, const Flag *flag, const char *text, photic_error *error) {
    Setting setting = {flag, flag->option, text};
    TRY(check_setting(&setting, error));
    Setting *settings = reallocarray(arguments->settings, arguments->setting_count + 1, sizeof *settings);
    if (!settings) return out_of_memory(error);
    arguments->settings = settings;
    setting.text = strdup(text);
    if (!setting.text) return out_of_memory(error);
    settings[arguments->setting_count++] = setting;
    return PHOTIC_OK;
}

const char *argument_value(const Arguments *arguments, const char *flag_name) {
    for (size_t i = arguments->setting_count; i-- > 0;) {
        const Setting *setting = &arguments->settings[i];
        if (strcmp(setting->flag->name, flag_name) != 0) continue;
        return !setting->flag->value && !setting->option && !strcmp(setting->text, "false") ? NULL : setting->text;
    }
    return arguments->base ? argument_value(arguments->base, flag_name) : NULL;
}
