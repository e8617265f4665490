// SPDX-License-Identifier: GPL-2.0
/*
 * The uncore's PCI functions. On silicon each socket has a root bus; here it
 * is the bus behind a bridge, which firmware finds and numbers unaided.
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/i386/pc.h"
#include "hw/pci/pci_bridge.h"
#include "hw/pci/pci_bus.h"
#include "uncore.h"

#define TYPE_UNCORE_BRIDGE	"uncore-bridge"
#define TYPE_UNCORE_DEVICE	"uncore-function"

#define FIRST_BRIDGE_SLOT	0x10
#define FIRST_OWN_REGISTER	0x40
#define CBO_MASK_REGISTER	0x9c
#define PCIX_OFFSET		0x60

struct uncore_device {
	PCIDevice pci;
	struct uncore_function function;
	int position;		/* of its bus, among the uncore's */
	uint64_t hidden;	/* on these sockets */
};

static GPtrArray *devices;

static int socket_of(const struct uncore_device *device)
{
	return extract64(uncore.bus_order, 4 * device->position, 4) % model_machine.sockets;
}

static bool visible(const struct uncore_device *device)
{
	return !uncore.absent && !(device->hidden & BIT(socket_of(device)));
}

/* The box whose register is at @address, or NULL. */
static struct uncore_box *decode(const struct uncore_device *device, uint32_t address,
				 struct uncore_place *place)
{
	const struct uncore_function *function = &device->function;
	struct uncore_box *box;
	bool apart;

	if (function->role != FUNCTION_BOX && function->role != FUNCTION_FILTER)
		return NULL;
	box = uncore_find_box(socket_of(device), function->box, function->index);
	*place = uncore_decode(box, address);
	apart = place->kind == REGISTER_FILTER && box->type->filter_apart;
	if (place->kind == REGISTER_NONE)
		return NULL;
	return function->role == (apart ? FUNCTION_FILTER : FUNCTION_BOX) ? box : NULL;
}

static bool whole_register(const struct uncore_box *box, uint32_t address, int size)
{
	if (size == 4 && address % 4 == 0)
		return true;
	uncore_violation(box, "access of %d bytes at %#x", size, address);
	return false;
}

static uint32_t node_map(void)
{
	uint32_t map = 0;

	for (int socket = 0; socket < model_machine.sockets; socket++)
		map |= extract64(uncore.node_ids, 4 * socket, 3) << 3 * socket;
	return map;
}

static uint32_t read_config(PCIDevice *pci, uint32_t address, int size)
{
	struct uncore_device *device = container_of(pci, struct uncore_device, pci);
	enum uncore_role role = device->function.role;
	struct uncore_place place;
	struct uncore_box *box;

	box = decode(device, address, &place);
	if (box)
		model_tally(TALLY_PCI_READS);
	if (!visible(device))
		return UINT32_MAX;
	if (box)
		return whole_register(box, address, size) ? uncore_read(box, place) : UINT32_MAX;

	if (role == FUNCTION_TOPOLOGY && address == uncore.generation->node_id)
		return extract64(uncore.node_ids, 4 * socket_of(device), 3);
	if (role == FUNCTION_TOPOLOGY && address == uncore.generation->node_map)
		return node_map();
	if (role == FUNCTION_CBO_MASK && address == CBO_MASK_REGISTER)
		return BIT(uncore.cbos) - 1;
	return pci_default_read_config(pci, address, size);
}

static void write_config(PCIDevice *pci, uint32_t address, uint32_t value, int size)
{
	struct uncore_device *device = container_of(pci, struct uncore_device, pci);
	struct uncore_place place;
	struct uncore_box *box;

	box = decode(device, address, &place);
	if (box)
		model_tally(TALLY_PCI_WRITES);
	if (!visible(device))
		return;

	if (box) {
		if (whole_register(box, address, size) && !uncore_write(box, place, value))
			uncore_violation(box, "reserved bits in %#x, written at %#x", value,
					 address);
	} else if (address < FIRST_OWN_REGISTER || pci->used[address]) {
		pci_default_write_config(pci, address, value, size);
	} else {
		model_violation("device %04x has no register to write at %#x",
				device->function.id, address);
	}
}

/*
 * Linux offers extended configuration space only where a capability promises
 * it. PCI-X mode 2 does, without making the bridge a port with a single slot.
 */
static void promise_extended_space(PCIDevice *pci)
{
	pci_add_capability(pci, PCI_CAP_ID_PCIX, PCIX_OFFSET, PCI_CAP_PCIX_SIZEOF_V2, &error_fatal);
	pci_set_long(pci->config + PCIX_OFFSET + PCI_X_STATUS, PCI_X_STATUS_266MHZ);
}

static void add_function(PCIBus *bus, int position, const struct uncore_function *function)
{
	int devfn = PCI_DEVFN(function->slot, function->function);
	PCIDevice *pci = pci_new_multifunction(devfn, TYPE_UNCORE_DEVICE);
	struct uncore_device *device = container_of(pci, struct uncore_device, pci);

	device->function = *function;
	device->function.id += uncore.generation->first_id;
	device->position = position;
	pci_realize_and_unref(pci, bus, &error_fatal);
	if (function->role != FUNCTION_EMPTY) {
		pci_config_set_vendor_id(pci->config, PCI_VENDOR_ID_INTEL);
		pci_config_set_device_id(pci->config, device->function.id);
	}
	if (function->role == FUNCTION_FILTER)
		promise_extended_space(pci);
	g_ptr_array_add(devices, device);
}

static void add_bus(int position)
{
	PCIDevice *bridge = pci_new(PCI_DEVFN(FIRST_BRIDGE_SLOT + position, 0), TYPE_UNCORE_BRIDGE);
	const struct uncore_function *function;
	PCIBus *bus;

	pci_realize_and_unref(bridge, PC_MACHINE(qdev_get_machine())->pcibus, &error_fatal);
	bus = pci_bridge_get_sec_bus(PCI_BRIDGE(bridge));

	for (function = uncore.generation->functions; function->id; function++)
		add_function(bus, position, function);

	/* A scan skips a slot that has no function 0. */
	for (function = uncore.generation->functions; function->id; function++) {
		struct uncore_function empty = { FUNCTION_EMPTY, .slot = function->slot };

		if (!bus->devices[PCI_DEVFN(function->slot, 0)])
			add_function(bus, position, &empty);
	}
}

void uncore_create_pci(void)
{
	devices = g_ptr_array_new();
	for (int i = 0; uncore.generation->functions && i < model_machine.sockets; i++)
		add_bus(i);
}

/* False if no function has that name. */
bool uncore_hide(const char *name, uint64_t sockets)
{
	bool found = false;

	for (unsigned int i = 0; i < devices->len; i++) {
		struct uncore_device *device = devices->pdata[i];
		const struct uncore_function *function = &device->function;
		char type[32], instance[48];

		if (!function->box)
			continue;
		snprintf(type, sizeof(type), "%s%s", function->box,
			 function->role == FUNCTION_FILTER ? "_filter" : "");
		snprintf(instance, sizeof(instance), "%s%d", type, function->index);
		if (!strcmp(name, type) || !strcmp(name, instance)) {
			device->hidden = sockets;
			found = true;
		}
	}
	return found;
}

static void realize_bridge(PCIDevice *pci, Error **error)
{
	pci_bridge_initfn(pci, TYPE_PCIE_BUS);
	promise_extended_space(pci);
}

static void init_bridge_class(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	pci->realize = realize_bridge;
	pci->config_write = pci_bridge_write_config;
	pci->vendor_id = PCI_VENDOR_ID_REDHAT;
	pci->device_id = PCI_DEVICE_ID_REDHAT_BRIDGE;
	device_class_set_legacy_reset(DEVICE_CLASS(class), pci_bridge_reset);
	DEVICE_CLASS(class)->hotpluggable = false;
}

static void init_device_class(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	pci->config_read = read_config;
	pci->config_write = write_config;
	pci->vendor_id = PCI_VENDOR_ID_REDHAT;
	pci->device_id = PCI_DEVICE_ID_REDHAT_TEST;
	pci->class_id = PCI_CLASS_SYSTEM_OTHER;
	DEVICE_CLASS(class)->hotpluggable = false;
}

static const TypeInfo uncore_pci_types[] = {
	{
		.name = TYPE_UNCORE_BRIDGE,
		.parent = TYPE_PCI_BRIDGE,
		.class_init = init_bridge_class,
		.interfaces = (InterfaceInfo[]) { { INTERFACE_CONVENTIONAL_PCI_DEVICE }, {} },
	}, {
		.name = TYPE_UNCORE_DEVICE,
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct uncore_device),
		.class_init = init_device_class,
		.interfaces = (InterfaceInfo[]) { { INTERFACE_PCIE_DEVICE }, {} },
	},
};

DEFINE_TYPES(uncore_pci_types)
