// SPDX-License-Identifier: GPL-2.0
/* A PMU's sysfs files, from tables. */
#include <linux/bitmap.h>
#include <linux/perf_event.h>

#include "pmux_sysfs.h"

struct pmux_sysfs *pmux_sysfs_new(struct device *dev)
{
	struct pmux_sysfs *sysfs = devm_kzalloc(dev, sizeof(*sysfs), GFP_KERNEL);

	if (!sysfs)
		return NULL;
	sysfs->dev = dev;
	sysfs->directories[PMUX_FORMAT].name = "format";
	sysfs->directories[PMUX_EVENTS].name = "events";
	sysfs->directories[PMUX_CAPS].name = "caps";
	return sysfs;
}

void pmux_sysfs_add(struct pmux_sysfs *sysfs, enum pmux_directory directory,
		    struct attribute *attribute)
{
	const struct attribute_group **unused;
	struct attribute_group *group;
	struct attribute **list;
	unsigned int count;

	if (!sysfs)
		return;

	group = &sysfs->directories[directory];
	count = sysfs->files[directory];
	list = devm_krealloc(sysfs->dev, group->attrs, (count + 2) * sizeof(*list), GFP_KERNEL);
	if (!list) {
		sysfs->incomplete = true;
		return;
	}
	list[count] = attribute;
	list[count + 1] = NULL;
	group->attrs = list;

	if (!sysfs->files[directory]++) {
		for (unused = sysfs->groups; *unused; unused++)
			;
		*unused = group;
	}
}

void pmux_sysfs_add_text(struct pmux_sysfs *sysfs, enum pmux_directory directory,
			 const char *name, const char *text, ...)
{
	struct perf_pmu_events_attr *file;
	va_list arguments;

	if (!sysfs)
		return;

	file = devm_kzalloc(sysfs->dev, sizeof(*file), GFP_KERNEL);
	if (file) {
		va_start(arguments, text);
		file->event_str = devm_kvasprintf(sysfs->dev, GFP_KERNEL, text, arguments);
		va_end(arguments);
	}
	if (!name || !file || !file->event_str) {
		sysfs->incomplete = true;
		return;
	}
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = name;
	file->attr.attr.mode = 0444;
	file->attr.show = perf_event_sysfs_show;
	pmux_sysfs_add(sysfs, directory, &file->attr.attr);
}

const char *const pmux_word_names[PMUX_WORDS] = { "config", "config1", "config2" };

void pmux_sysfs_add_format(struct pmux_sysfs *sysfs, const char *name, enum pmux_word word,
			   u64 mask)
{
	DECLARE_BITMAP(bits, 64);

	bitmap_from_u64(bits, mask);
	pmux_sysfs_add_text(sysfs, PMUX_FORMAT, name, "%s:%*pbl", pmux_word_names[word], 64, bits);
}

void pmux_sysfs_add_formats(struct pmux_sysfs *sysfs, const struct pmux_format *formats)
{
	for (; formats && formats->name; formats++)
		pmux_sysfs_add_format(sysfs, formats->name, formats->word, formats->mask);
}

static void add_property(struct pmux_sysfs *sysfs, const char *alias, const char *property,
			 const char *value)
{
	const char *name;

	if (!sysfs || !value)
		return;
	name = devm_kasprintf(sysfs->dev, GFP_KERNEL, "%s.%s", alias, property);
	pmux_sysfs_add_text(sysfs, PMUX_EVENTS, name, "%s", value);
}

void pmux_sysfs_add_aliases(struct pmux_sysfs *sysfs, const struct pmux_alias *aliases)
{
	for (; aliases && aliases->name; aliases++) {
		pmux_sysfs_add_text(sysfs, PMUX_EVENTS, aliases->name, "%s", aliases->terms);
		add_property(sysfs, aliases->name, "scale", aliases->scale);
		add_property(sysfs, aliases->name, "unit", aliases->unit);
	}
}

u64 pmux_format_bits(const struct pmux_format *formats, enum pmux_word word)
{
	u64 bits = 0;

	for (; formats && formats->name; formats++) {
		if (formats->word == word)
			bits |= formats->mask;
	}
	return bits;
}
