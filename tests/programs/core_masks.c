// SPDX-License-Identifier: GPL-2.0
/*
 * Offcore masks on this CPU.
 *
 *   core_masks aliases NAME...	each counts the traffic that its name says
 *   core_masks terms		each mask bit that is accepted has one term
 *   core_masks libpfm		every pair of libpfm4's names is accepted, if it can count
 *   core_masks listed		every mask on standard input is accepted
 */
#include <dirent.h>
#include <err.h>
#include <perfmon/pfmlib.h>

#include "core_test.h"

#define FORMAT	"/sys/bus/event_source/devices/offcore/format"

static bool accepted(uint64_t mask)
{
	static struct perf_event_attr attr;
	int fd;

	if (!attr.size)
		attr = event_attr("offcore/offcore_response,disabled/");
	attr.config1 = mask;
	fd = event_open_attr(&attr, 0, -1, -1, 0);
	close(fd);
	return fd >= 0;
}

/* Each source of each request has a bit of its own in the count. */
static void check_alias(const char *name)
{
	static const struct {
		const char *name;
		unsigned int sources;
	} meanings[] = {
		{ "dram_local", 1 << SIM_LOCAL_DRAM },
		{ "dram_remote", 1 << SIM_REMOTE_DRAM },
		{ "hitm", 1 << SIM_LOCAL_HITM | 1 << SIM_REMOTE_HITM },
	};
	/* A client has no other socket. */
	bool remote = read_line(FORMAT "/../events/dram_remote");
	unsigned int sent = remote ? 0x3f :
			    1 << SIM_L3_HIT | 1 << SIM_LOCAL_HITM | 1 << SIM_LOCAL_DRAM;
	char spec[100];
	int fd;

	snprintf(spec, sizeof(spec), "offcore/%s/", name);
	fd = event_open(spec, 0, -1, -1);
	for (int request = 0; request < 3; request++) {
		for (int source = 0; source <= SIM_REMOTE_DRAM; source++)
			sim_traffic(request, source, (sent & 1 << source) << 8 * request, NULL);
	}
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++) {
		if (!strcmp(name, meanings[i].name))
			check_equal((meanings[i].sources & sent) * 0x101, event_count(fd),
				    "%s counts those reads and RFOs alone", name);
	}
	close(fd);
}

static void check_terms(void)
{
	uint64_t base = accepted(0x10001) ? 0x10001 : 0xff01;
	uint64_t named = 0, valid = 0;
	DIR *directory = opendir(FORMAT);
	struct dirent *file;

	while ((file = readdir(directory))) {
		char *format = read_line(FORMAT "/%s", file->d_name);

		if (format && !strncmp(format, "config1:", 8) && !strchr(format, '-'))
			named ^= 1ULL << number(format + 8);
	}
	for (int bit = 0; bit < 64; bit++)
		valid |= (uint64_t)accepted(base | 1ULL << bit) << bit;
	check(valid > 0xff && valid == named, "every mask bit has a term: %#lx", valid);
}

/* By the SDM, from Sandy Bridge on a supplier needs a snoop bit, and the reverse. */
static bool is_half_a_response(uint64_t mask)
{
	bool supplier = mask >> 17 & 0x3fff, snoop = mask >> 31;

	return !(mask & 1 << 16) && supplier != snoop;
}

static int offcore_event(pfm_event_info_t *info)
{
	int index = pfm_find_event("OFFCORE_RESPONSE_0");

	if (index < 0)
		index = pfm_find_event("OCR");
	if (pfm_get_event_info(index, PFM_OS_NONE, info))
		errx(1, "libpfm4 has no offcore event here");
	return index;
}

static const char *umask_name(int event, int index)
{
	pfm_event_attr_info_t info = { .size = sizeof(info) };

	pfm_get_event_attr_info(event, index, PFM_OS_NONE, &info);
	return info.type == PFM_ATTR_UMASK ? info.name : NULL;
}

static uint64_t encode(const char *event, const char *first, const char *second)
{
	uint64_t codes[4] = {};
	pfm_pmu_encode_arg_t encoded = { .codes = codes, .count = 4, .size = sizeof(encoded) };
	char text[400];

	snprintf(text, sizeof(text), "%s:%s:%s", event, first, second);
	return pfm_get_os_event_encoding(text, PFM_PLM3, PFM_OS_NONE, &encoded) ? 0 : codes[1];
}

static void check_libpfm(void)
{
	pfm_event_info_t info = { .size = sizeof(info) };
	int event, good = 0, halves = 0, wrong = 0;

	pfm_initialize();
	event = offcore_event(&info);
	for (int i = 0; i < info.nattrs && umask_name(event, i); i++) {
		/* Where the names are whole masks, they do not pair. */
		for (int j = i; j < (info.nattrs > 60 ? i + 1 : info.nattrs); j++) {
			const char *first = umask_name(event, i), *second = umask_name(event, j);
			uint64_t mask = second ? encode(info.name, first, second) : 0;

			if (!mask)
				continue;
			if (accepted(mask))
				good++;
			else if (is_half_a_response(mask))
				halves++;
			else if (wrong++ < 10)
				printf("# refused: %s:%s, %#lx\n", first, second, mask);
		}
	}
	check(good && !wrong,
	      "libpfm4's masks are accepted: %d, and %d that can only count zero are not",
	      good, halves);
}

static void check_listed(void)
{
	int good = 0, wrong = 0;
	char text[40];

	while (scanf("%39s", text) == 1) {
		if (accepted(number(text)))
			good++;
		else if (wrong++ < 10)
			printf("# refused: %s\n", text);
	}
	check(good > 20 && !wrong, "perf list's masks are accepted: %d", good);
}

int main(int argc, char **argv)
{
	const char *verb = argc > 1 ? argv[1] : "";

	if (!strcmp(verb, "terms"))
		check_terms();
	else if (!strcmp(verb, "libpfm"))
		check_libpfm();
	else if (!strcmp(verb, "listed"))
		check_listed();
	else if (strcmp(verb, "aliases"))
		errx(2, "usage: core_masks aliases NAME... | terms | libpfm | listed");
	for (int i = 2; i < argc; i++)
		check_alias(argv[i]);
	return 0;
}
