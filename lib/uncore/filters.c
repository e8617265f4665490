// SPDX-License-Identifier: GPL-2.0
/* Filter registers. Each row of a type's table is one shared register to the allocator. */
#include "pmux.h"
#include "uncore.h"

static bool applies(const struct uncore_filter *filter, u64 config)
{
	unsigned int code = uncore_event_code(config);

	return config != UNCORE_CLOCKTICKS && code >= filter->first && code <= filter->last &&
	       (config & filter->when) == filter->when;
}

/* Hardware would ignore a filter that the event does not consult, so say no to it. */
static int check_unused(struct perf_event *event, const struct uncore_type *type, const u64 *used)
{
	const struct pmux_format *format;

	for (format = type->formats; format->name; format++) {
		u64 bits = uncore_attr_word(&event->attr, format->word) & format->mask;

		bits &= ~used[format->word];
		if (bits)
			return pmux_refuse(event, -EINVAL,
					   "this event would ignore bits %#llx of %s; leave them out",
					   bits >> __ffs64(format->mask), format->name);
	}
	return 0;
}

int pmux_uncore_parse_filters(struct perf_event *event, const struct uncore_type *type,
			      struct uncore_request *request)
{
	u64 used[PMUX_WORDS] = { [PMUX_CONFIG] = U64_MAX };
	struct uncore_claim *claim = &request->claim;
	const struct uncore_filter *filter;

	for (filter = type->filters; filter->field; filter++) {
		u64 value = uncore_attr_word(&event->attr, filter->word) & filter->field;

		if (!applies(filter, request->signals[0]))
			continue;
		value = value >> __ffs64(filter->field) ?: filter->if_zero;
		if (filter->cure && (!value || (value < 8 && (filter->undefined & BIT(value)))))
			return pmux_refuse(event, -EINVAL,
					   "this event's filter can match nothing; %s",
					   filter->cure);
		used[filter->word] |= filter->field;
		claim->filters[claim->nr_filters++] = (struct pmux_need) {
			.value = value,
			.choices = filter->choices ?: BIT(filter - type->filters),
		};
	}
	return event->attr.config1 || event->attr.config2 ? check_unused(event, type, used) : 0;
}

/* The config that counts the event with the fields that it has been given. */
u64 pmux_uncore_filtered_config(const struct uncore_event *ue, const struct uncore_tap *tap)
{
	const struct pmux_need *need = ue->claim.filters;

	if (!ue->claim.nr_filters || is_power_of_2(need->choices))
		return tap->config;
	return (tap->config & ~UNCORE_EVENT) | tap->box->type->filters[need->reg].first;
}

/* Put the event's values in its fields. Returns whether that changed any, or an error. */
int pmux_uncore_write_filters(struct uncore_event *ue)
{
	struct uncore_box *box = ue->taps[0].box;
	const struct uncore_control *controls = &box->controls[UNCORE_FILTER];
	u64 values[UNCORE_MAX_FILTER_REGS];
	int rewritten = 0, i;

	if (!box->alive)
		return -ENODEV;
	if (!box->has_filters)
		return -ENXIO;

	for (i = 0; i < UNCORE_MAX_FILTER_REGS; i++)
		values[i] = controls[i].value;
	for (i = 0; i < ue->claim.nr_filters; i++) {
		const struct pmux_need *need = &ue->claim.filters[i];
		const struct uncore_filter *filter = &box->type->filters[need->reg];
		u64 field = filter->field >> filter->shift;

		values[filter->reg] &= ~field;
		values[filter->reg] |= need->value << __ffs64(field);
	}
	for (i = 0; i < UNCORE_MAX_FILTER_REGS; i++) {
		rewritten |= values[i] != controls[i].value;
		if (pmux_uncore_set_control(box, UNCORE_FILTER + i, values[i]))
			return -ENXIO;
	}
	return rewritten;
}
