// SPDX-License-Identifier: GPL-2.0
/* Finding the boxes in PCI space, and the socket of each. Boxes outlive their devices. */
#include <linux/pci.h>

#include "uncore.h"

/* In the topology device: the node id of its socket, and that of each package, 3 bits apiece. */
#define NODE_ID			0x40
#define NODE_MAP		0x54
#define NODE_BITS		3
#define NODE_MASK		GENMASK(NODE_BITS - 1, 0)
#define MAX_PACKAGES		8

#define FUNCTIONS_PER_BOX	ARRAY_SIZE(((struct uncore_box *)NULL)->functions)

static int read_socket(struct pci_dev *topology)
{
	u32 node, map;
	int package;

	pci_read_config_dword(topology, NODE_ID, &node);
	pci_read_config_dword(topology, NODE_MAP, &map);
	if (PCI_POSSIBLE_ERROR(node) || PCI_POSSIBLE_ERROR(map))
		return -ENODEV;
	for (package = 0; package < MAX_PACKAGES; package++, map >>= NODE_BITS) {
		if (!((map ^ node) & NODE_MASK))
			return topology_phys_to_logical_pkg(package);
	}
	return -ENODEV;
}

/* A socket's boxes share a bus with its topology device. To ask another bus is to guess. */
static int socket_of(struct pci_dev *pdev)
{
	u16 id = pmux_uncore.platform->topology_device;
	struct pci_dev *topology = NULL;
	int socket;

	do {
		topology = pci_get_device(PCI_VENDOR_ID_INTEL, id, topology);
	} while (topology && topology->bus != pdev->bus);
	socket = topology ? read_socket(topology) : -ENODEV;
	pci_dev_put(topology);
	return socket;
}

/* The unit that has a box with this device id, the box's place in it, and which function it is. */
static struct uncore_unit *unit_of(u16 id, int *box, int *function)
{
	struct uncore_unit *unit;

	for_each_uncore_unit(unit) {
		for (*box = 0; unit->boxes >> *box; ++*box) {
			for (*function = 0; *function < FUNCTIONS_PER_BOX; ++*function) {
				if (unit->type->devices[unit->index + *box][*function] == id)
					return unit;
			}
		}
	}
	return NULL;
}

static int box_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	int socket = socket_of(pdev), box, function;
	struct uncore_unit *unit = unit_of(pdev->device, &box, &function);
	struct uncore_bank *bank;

	if (!unit)
		return -ENODEV;
	if (socket < 0 || socket >= pmux_uncore.sockets ||
	    unit->banks[socket].boxes[box].functions[function]) {
		pr_notice("%s: cannot tell which socket PCI device %s belongs to, so it is not used\n",
			  unit->name, pci_name(pdev));
		return -ENODEV;
	}

	bank = &unit->banks[socket];
	pci_set_drvdata(pdev, bank);
	pmux_uncore_set_function(bank, &bank->boxes[box], function, pdev);
	return 0;
}

static void box_remove(struct pci_dev *pdev)
{
	struct uncore_bank *bank = pci_get_drvdata(pdev);
	int box, function;

	if (unit_of(pdev->device, &box, &function))
		pmux_uncore_set_function(bank, &bank->boxes[box], function, NULL);
}

static struct pci_driver box_driver = {
	.name			= KBUILD_MODNAME,
	.probe			= box_probe,
	.remove			= box_remove,
	/* Which PMUs there are is settled as soon as this is registered. */
	.driver.probe_type	= PROBE_FORCE_SYNCHRONOUS,
};

static void unbind(void *driver)
{
	pci_unregister_driver(driver);
}

static struct pci_device_id intel_device(u16 id)
{
	return (struct pci_device_id){ PCI_DEVICE(PCI_VENDOR_ID_INTEL, id) };
}

/* Count the platform's device ids, and list them in @table unless it is NULL. */
static int list_ids(struct pci_device_id *table)
{
	struct uncore_unit *unit;
	int count = 0, box, function;

	for_each_uncore_unit(unit) {
		for (box = 0; unit->boxes >> box; box++) {
			for (function = 0; function < FUNCTIONS_PER_BOX; function++) {
				u16 id = unit->type->devices[unit->index + box][function];

				if (id && table)
					table[count] = intel_device(id);
				count += !!id;
			}
		}
	}
	return count;
}

int pmux_uncore_bind_pci(struct device *dev)
{
	int count = list_ids(NULL);
	struct pci_device_id *table;

	if (!count)
		return 0;
	table = devm_kcalloc(dev, count + 1, sizeof(*table), GFP_KERNEL);
	if (!table)
		return -ENOMEM;
	list_ids(table);
	box_driver.id_table = table;
	return pci_register_driver(&box_driver) ?:
	       devm_add_action_or_reset(dev, unbind, &box_driver);
}
