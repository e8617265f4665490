/* SPDX-License-Identifier: GPL-2.0 */
/* The little of the kernel that the allocators use, so that they run as a program. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define s8		int8_t
#define u8		uint8_t
#define u16		uint16_t
#define u64		uint64_t

#define BIT(bit)	(1UL << (bit))
#define __ffs		__builtin_ctzl
#define noinline	__attribute__((__noipa__))
