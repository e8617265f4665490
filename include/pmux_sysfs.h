/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A PMU's sysfs files, built from tables at load. The calls return nothing: a
 * failed allocation is remembered, and pmux_add_pmu() reports it.
 */
#ifndef PMUX_SYSFS_H
#define PMUX_SYSFS_H

#include <linux/device.h>

enum pmux_word { PMUX_CONFIG, PMUX_CONFIG1, PMUX_CONFIG2, PMUX_WORDS };

extern const char *const pmux_word_names[PMUX_WORDS];

/* A term and the bits that it sets. A table ends with an empty row. */
struct pmux_format {
	const char *name;
	enum pmux_word word;
	u64 mask;
};

/* A named event. A table ends with an empty row. */
struct pmux_alias {
	const char *name;
	const char *terms;
	const char *scale;
	const char *unit;
};

enum pmux_directory { PMUX_TOP, PMUX_FORMAT, PMUX_EVENTS, PMUX_CAPS, PMUX_DIRECTORIES };

struct pmux_sysfs {
	struct device *dev;
	struct attribute_group directories[PMUX_DIRECTORIES];
	unsigned int files[PMUX_DIRECTORIES];
	/* The directories that are not empty, then NULL. */
	const struct attribute_group *groups[PMUX_DIRECTORIES + 1];
	bool incomplete;
};

/* Every call takes the NULL that this returns when it fails. Names are not copied. */
struct pmux_sysfs *pmux_sysfs_new(struct device *dev);

void pmux_sysfs_add(struct pmux_sysfs *sysfs, enum pmux_directory directory,
		    struct attribute *attribute);
__printf(4, 5) void pmux_sysfs_add_text(struct pmux_sysfs *sysfs, enum pmux_directory directory,
					const char *name, const char *text, ...);
void pmux_sysfs_add_format(struct pmux_sysfs *sysfs, const char *name, enum pmux_word word,
			   u64 mask);

/* The table may be NULL. */
void pmux_sysfs_add_formats(struct pmux_sysfs *sysfs, const struct pmux_format *formats);
void pmux_sysfs_add_aliases(struct pmux_sysfs *sysfs, const struct pmux_alias *aliases);

/* The bits of @word that some term of the table sets. */
u64 pmux_format_bits(const struct pmux_format *formats, enum pmux_word word);

#endif /* PMUX_SYSFS_H */
