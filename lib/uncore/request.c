// SPDX-License-Identifier: GPL-2.0
/* What an attribute asks of the uncore, and every reason to refuse it. */
#include "pmux.h"
#include "uncore.h"

const struct uncore_constraint *pmux_uncore_constraint(const struct uncore_type *type, u64 config)
{
	const struct uncore_constraint *constraint = type->constraints;
	unsigned int code = uncore_event_code(config);

	for (; constraint && constraint->counters; constraint++) {
		if (code >= constraint->first && code <= constraint->last)
			return constraint;
	}
	return NULL;
}

/* None for the fixed counter and the free-running ones, which any number of events can read. */
static u8 allowed_counters(const struct uncore_type *type, u64 config)
{
	const struct uncore_constraint *constraint = pmux_uncore_constraint(type, config);

	if (config == UNCORE_CLOCKTICKS)
		return 0;
	return constraint ? constraint->counters : BIT(type->counters) - 1;
}

static int check_mode(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (is_sampling_event(event))
		return pmux_refuse(event, -EINVAL, "the uncore cannot sample; use perf stat -I");
	if (event->cpu < 0 || (event->attach_state & PERF_ATTACH_TASK))
		return pmux_refuse(event, -EINVAL,
				   "the uncore counts for a socket, not a task; use perf stat -a");
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv)
		return pmux_refuse(event, -EINVAL,
				   "the uncore cannot tell user from kernel; drop the u, k or h modifier");
	if (attr->precise_ip)
		return pmux_refuse(event, -EINVAL,
				   "the uncore cannot name an instruction; drop the p modifier");
	return 0;
}

static int check_bits(struct perf_event *event, const struct uncore_unit *unit)
{
	enum pmux_word word;

	for (word = PMUX_CONFIG; word < PMUX_WORDS; word++) {
		u64 bits = uncore_attr_word(&event->attr, word) & ~unit->known_bits[word];

		if (bits)
			return pmux_refuse(event, -EINVAL,
					   "bits %#llx of %s mean nothing here; see the PMU's format directory",
					   bits, pmux_word_names[word]);
	}
	return pmux_check_high_config(event);
}

static int check_config(struct perf_event *event, const struct uncore_type *type, u64 config)
{
	const struct uncore_rule *rule;

	if (!type->counters) {
		if (config < UNCORE_FREE_COUNTERS && type->free_running[config])
			return 0;
		return pmux_refuse(event, -EINVAL,
				   "there is no event %#llx; see the PMU's events directory",
				   config);
	}

	if (uncore_event_code(config) == UNCORE_CLOCKTICKS) {
		if (!type->clock_counter)
			return pmux_refuse(event, -EINVAL,
					   "event=0xff is the fixed counter, which this box lacks; use its clock event");
		if (config != UNCORE_CLOCKTICKS)
			return pmux_refuse(event, -EINVAL,
					   "event=0xff is the fixed counter; there is only umask=0, and no other term applies");
	}

	for (rule = type->rules; rule && rule->bits; rule++) {
		if ((config & rule->bits) && !(config & rule->needs))
			return pmux_refuse(event, -EINVAL, "%s", rule->cure);
	}
	return 0;
}

/* A sum that lacks a channel would pass for the whole, so every box must be able. */
static int check_boxes(struct perf_event *event, const struct uncore_request *request)
{
	const struct uncore_bank *bank = request->bank;
	u8 allowed = request->allowed[0];
	int i;

	for_each_set_bit(i, &request->boxes, UNCORE_MAX_BOXES) {
		const struct uncore_box *box = &bank->boxes[i];
		u8 foreign = READ_ONCE(box->foreign);

		if (!READ_ONCE(box->alive))
			return pmux_refuse(event, -ENODEV,
					   "a box that this needs on socket %u is hidden by firmware, removed or not answering; use the PMUs whose cpumask has that socket",
					   bank->socket);
		if (request->claim.nr_filters && !READ_ONCE(box->has_filters))
			return pmux_refuse(event, -ENODEV,
					   "the filter registers on socket %u are hidden; enable their device in firmware",
					   bank->socket);
		if (allowed & foreign && hweight8(allowed & ~foreign) < request->nr_signals)
			return pmux_refuse(event, -EBUSY,
					   "firmware or another tool holds the counters for this on socket %u; if it has finished, load with uncore_reclaim=1",
					   bank->socket);
	}
	return 0;
}

static int find_boxes(struct perf_event *event, struct uncore_request *request)
{
	const struct uncore_queue *queue = to_uncore_queue(event->pmu);
	const struct uncore_unit *unit = queue->unit;
	int i;

	request->bank = queue->bank;
	for (i = 0; i < request->nr_signals; i++)
		request->allowed[i] = allowed_counters(unit->type, request->signals[i]);
	if (!cpu_online(event->cpu) || uncore_socket_of(event->cpu) != queue->bank->socket ||
	    READ_ONCE(queue->bank->cpu) < 0)
		return pmux_refuse(event, -ENODEV,
				   "CPU %d is off line; use one in the PMU's cpumask", event->cpu);
	request->boxes = unit->boxes & READ_ONCE(unit->host->seen);
	if (pmux_uncore.fronting)
		return pmux_uncore_find_children(event, request);
	return check_boxes(event, request);
}

static int parse_raw(struct perf_event *event, const struct uncore_type *type,
		     struct uncore_request *request)
{
	request->signals[request->nr_signals++] = event->attr.config;
	return check_config(event, type, event->attr.config) ?:
	       (type->filters ? pmux_uncore_parse_filters(event, type, request) : 0);
}

int pmux_uncore_parse(struct perf_event *event, struct uncore_request *request)
{
	const struct uncore_unit *unit = uncore_unit_of(event);
	int err = check_mode(event) ?: check_bits(event, unit);

	if (err)
		return err;
	if (unit == pmux_uncore.memory && event->attr.config2)
		err = pmux_uncore_parse_memory_terms(event, request);
	else
		err = parse_raw(event, uncore_events_of(unit), request);
	return err ?: find_boxes(event, request) ?: pmux_check_excludes(event);
}
