/* SPDX-License-Identifier: GPL-2.0 */
/* Found only on kernels that lack this header. */
#include <asm/amd-ibs.h>
