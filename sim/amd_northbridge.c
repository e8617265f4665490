// SPDX-License-Identifier: GPL-2.0
/* Family 10h's northbridge on PCI, as far as it holds the IBS interrupt's LVT offset. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/i386/pc.h"
#include "hw/pci/pci_device.h"
#include "amd.h"

#define TYPE_NORTHBRIDGE	"amd-northbridge"
#define FIRST_SLOT		0x18
#define FIRST_DEVICE_ID		0x1200
#define FUNCTION_MISC		3
#define IBS_CONTROL		0x1cc
#define IBS_CONTROL_BITS	0x10f

static PCIDevice **misc;

static PCIDevice *create_function(int node, int function)
{
	PCIDevice *device = pci_new_multifunction(PCI_DEVFN(FIRST_SLOT + node, function),
						  TYPE_NORTHBRIDGE);

	pci_realize_and_unref(device, PC_MACHINE(current_machine)->pcibus, &error_fatal);
	pci_config_set_device_id(device->config, FIRST_DEVICE_ID + function);
	return device;
}

void northbridge_create(void)
{
	misc = g_new(PCIDevice *, model_machine.sockets);
	for (int node = 0; node < model_machine.sockets; node++) {
		/* A scan looks no further if function 0 is missing. */
		create_function(node, 0);
		misc[node] = create_function(node, FUNCTION_MISC);
	}
	northbridge_lock(0);
}

uint32_t northbridge_ibs_control(int node)
{
	return pci_get_long(misc[node]->config + IBS_CONTROL);
}

void northbridge_set_ibs_control(uint32_t value)
{
	for (int node = 0; node < model_machine.sockets; node++)
		pci_set_long(misc[node]->config + IBS_CONTROL, value);
}

void northbridge_lock(uint64_t nodes)
{
	for (int node = 0; node < model_machine.sockets; node++)
		pci_set_long(misc[node]->wmask + IBS_CONTROL,
			     nodes & BIT(node) ? 0 : IBS_CONTROL_BITS);
}

static void northbridge_class_init(ObjectClass *class, void *unused)
{
	PCI_DEVICE_CLASS(class)->vendor_id = PCI_VENDOR_ID_AMD;
	PCI_DEVICE_CLASS(class)->class_id = PCI_CLASS_BRIDGE_HOST;
}

static const TypeInfo northbridge_types[] = {
	{
		.name = TYPE_NORTHBRIDGE,
		.parent = TYPE_PCI_DEVICE,
		.class_init = northbridge_class_init,
		/* For the extended configuration space. */
		.interfaces = (InterfaceInfo[]) { { INTERFACE_PCIE_DEVICE }, {} },
	},
};

DEFINE_TYPES(northbridge_types)
