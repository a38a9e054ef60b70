//go:build linux

package lab

import (
	"errors"
	"fmt"
	"net"

	"github.com/vishvananda/netlink"
)

// Address is the lab's own, as its nodes and pods see it. It is also the first of the Service range, so that pods
// find an API server that listens there with no kube-proxy.
const Address = "10.96.0.1"

const bridgeName, uplinkName = "nodes", "eth0"

// A subnet numbers a node's addresses.
type subnet byte

var gateway = subnet(0).node().IP

func (s subnet) node() *net.IPNet {
	return &net.IPNet{IP: net.IPv4(10, 0, 0, 1+byte(s)), Mask: net.CIDRMask(24, 32)}
}

func (s subnet) pods() *net.IPNet {
	return &net.IPNet{IP: net.IPv4(10, 244, byte(s), 0), Mask: net.CIDRMask(24, 32)}
}

// hardware lasts through a reboot, so that no neighbour has to forget it.
func (s subnet) hardware() net.HardwareAddr { return net.HardwareAddr{2, 0, 0, 0, 0, 1 + byte(s)} }

func createBridge() error {
	attributes := netlink.NewLinkAttrs()
	attributes.Name, attributes.HardwareAddr = bridgeName, subnet(0).hardware()
	if err := netlink.LinkAdd(&netlink.Bridge{LinkAttrs: attributes}); err != nil {
		return fmt.Errorf("creating a bridge: %w", err)
	}
	return errors.Join(bringUp("lo"), bringUp(bridgeName, subnet(0).node(), netlink.NewIPNet(net.ParseIP(Address).To4())))
}

// plugIn joins a node's process to the bridge.
func plugIn(pid int, s subnet) error {
	bridge, err := netlink.LinkByName(bridgeName)
	if err != nil {
		return err
	}
	attributes := netlink.NewLinkAttrs()
	attributes.Name, attributes.MasterIndex = fmt.Sprint("node", pid), bridge.Attrs().Index
	cable := netlink.NewVeth(attributes)
	cable.PeerName, cable.PeerHardwareAddr, cable.PeerNamespace = uplinkName, s.hardware(), netlink.NsPid(pid)
	if err := netlink.LinkAdd(cable); err != nil {
		return fmt.Errorf("creating a veth pair: %w", err)
	}
	return errors.Join(bringUp(attributes.Name), netlink.RouteReplace(&netlink.Route{Dst: s.pods(), Gw: s.node().IP}))
}

// connect is a node's own half of plugIn.
func connect(s subnet) error {
	return errors.Join(bringUp("lo"), bringUp(uplinkName, s.node()), netlink.RouteAdd(&netlink.Route{Gw: gateway}))
}

func bringUp(name string, addresses ...*net.IPNet) error {
	link, err := netlink.LinkByName(name)
	if err != nil {
		return fmt.Errorf("finding %s: %w", name, err)
	}
	for _, address := range addresses {
		if err := netlink.AddrAdd(link, &netlink.Addr{IPNet: address}); err != nil {
			return fmt.Errorf("giving %s the address %s: %w", name, address, err)
		}
	}
	return netlink.LinkSetUp(link)
}
