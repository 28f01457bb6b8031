"""Ports, addresses, outbound connections and the metrics page."""

import http.client
import os
import socket
import unittest

from network_server import GREETING, LOOPBACK, PATIENCE, NetworkTest, Peer, eventually, has_ipv6


class Ports(NetworkTest):
    def test_a_port_in_use_stops_the_start(self):
        with socket.create_server((LOOPBACK, 0)) as rival:
            port = rival.getsockname()[1]
            self.launch(binary_port=f'([ "{LOOPBACK}": {port} ])')
            self.assertEqual(self.process.wait(PATIENCE), 2)
        self.assertIn(f"binary_port: cannot listen on port {port} of 127.0.0.1: Address already in use", self.log())
        self.assertNotIn("ready\n", self.log())

    def test_closed_standard_streams_are_not_reused(self):
        self.launch(lambda: os.closerange(0, 3))
        eventually(lambda: self.listens(self.telnet_port))
        self.assertEqual(self.log_in().ask("echo served"), "served")
        self.assertEqual({os.readlink(f"/proc/{self.process.pid}/fd/{number}") for number in range(3)}, {os.devnull})
        self.stop()

    @staticmethod
    def listens(port):
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    def test_several_ports_of_each_kind_tell_the_driver_their_index(self):
        ports = {kind: [self.reserve_port() for _ in range(4)] for kind in ("telnet", "binary", "datagram")}
        self.start(datagram_users=2, **{
            f"{kind}_port": "([ %s ])" % ", ".join(f'"127.0.0.{n}": {port}' for n, port in enumerate(numbers, 1))
            for kind, numbers in ports.items()})
        for index in (0, 3):
            host = f"127.0.0.{index + 1}"
            self.assertEqual(self.connect(ports["telnet"][index], host).reader.readline(), GREETING)
            binary, datagrams = self.connect(ports["binary"][index], host), self.datagram_socket()
            binary.socket.sendall(b"\xff\x00\n")
            self.assertEqual(binary.reader.read(3), b"\xff\x00\n")
            datagrams.sendto(b"ping", (host, ports["datagram"][index]))
            self.assertEqual(datagrams.recv(100), b"ping")
            for kind in ports:
                self.await_log(f"{kind} port {index}\n")

    def test_a_hook_that_gives_no_object_drops_only_that_client(self):
        second = self.reserve_port()
        self.start(telnet_port=f'([ "localhost": {self.telnet_port}, "{LOOPBACK}": {second} ])')
        self.assertEqual(self.connect(second).reader.read(), b"")
        self.await_log(r"error: driver->telnet_connect\(\) did not return a persistent object")
        self.assertEqual(self.log_in().ask("users"), "1")

    def test_the_name_of_a_peer_is_looked_up(self):
        self.start()
        peer = self.log_in()
        self.assertEqual(peer.ask("number"), LOOPBACK)
        eventually(lambda: peer.ask("name") == socket.getnameinfo((LOOPBACK, 0), 0)[0])

    @unittest.skipUnless(has_ipv6(), "no IPv6 loopback")
    def test_ipv6(self):
        self.start(**{f"{kind}_port": f'([ "::1": {port} ])' for kind, port in
                      (("telnet", self.telnet_port), ("binary", self.binary_port), ("datagram", self.telnet_port))},
                   datagram_users=1)
        peer = self.log_in("::1")
        self.assertEqual(peer.ask("number"), "::1")
        self.assertEqual(peer.ask(f"dial ::1 {self.binary_port}"), "connected ::1")
        datagrams = self.datagram_socket("::1")
        datagrams.sendto(b"six", ("::1", self.telnet_port))
        self.assertEqual(datagrams.recv(100), b"six")


class Outbound(NetworkTest):
    def setUp(self):
        super().setUp()
        self.start(datagram_port=f'([ "{LOOPBACK}": {self.telnet_port} ])')
        self.peer = self.log_in()
        self.service = socket.create_server((LOOPBACK, 0))
        self.service.settimeout(PATIENCE)
        self.addCleanup(self.service.close)
        self.port = self.service.getsockname()[1]

    def test_by_name(self):
        self.assertEqual(self.peer.ask(f"dial localhost {self.port}"), f"connected {LOOPBACK}")
        called = Peer(self.service.accept()[0])
        called.socket.sendall(b"there and back\r\n")
        self.assertEqual(called.line(), "there and back")
        called.close()
        self.await_log("closed 0")

    def test_a_failed_atomic_function_connects_nowhere(self):
        self.assertEqual(self.peer.ask(f"undial {LOOPBACK} {self.port}"), "undone")
        self.assertEqual(self.peer.ask(f"dial {LOOPBACK} {self.port}"), f"connected {LOOPBACK}")
        self.addCleanup(self.service.accept()[0].close)
        self.service.setblocking(False)
        self.assertRaises(BlockingIOError, self.service.accept)

    def test_datagrams_and_their_failures(self):
        other = self.datagram_socket()
        port = other.getsockname()[1]
        self.assertEqual(self.peer.ask(f"aim {LOOPBACK} {port}"), f"connected {LOOPBACK}")
        other.sendto(b"ping", (LOOPBACK, self.telnet_port))
        self.assertEqual(other.recv(100), b"ping")
        self.assertEqual(self.peer.ask(f"aim {LOOPBACK} {port}"), "unconnected 5")
        self.assertEqual(self.peer.ask(f"aim ::1 {port}"), "unconnected 3")


class Metrics(NetworkTest):
    def setUp(self):
        super().setUp()
        self.port = self.reserve_port()
        self.start(metrics_port=self.port, users=1)

    def request(self, method, path):
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()

    def test_the_page_is_served_even_at_the_users_limit(self):
        self.assertEqual(self.log_in().ask("users"), "1")
        status, page = self.request("GET", "/metrics")
        self.assertEqual(status, 200)
        self.assertIn("\nhydra_connections 1\n", page)
        self.assertEqual(self.request("HEAD", "/metrics?x=1"), (200, ""))

    def test_other_requests_are_refused(self):
        self.assertEqual(self.request("GET", "/metricsx")[0], 404)
        self.assertEqual(self.request("DELETE", "/metrics")[0], 405)
        self.assertEqual(self.request("GET", "/" + "x" * 9000)[0], 431)

    def test_idle_clients_make_way(self):
        idle = [self.connect(self.port) for _ in range(40)]
        self.assertEqual(self.request("GET", "/metrics")[0], 200)
        self.assertEqual(idle[0].reader.read(), b"")
        idle[-1].socket.sendall(b"GET /metrics HTTP/1.0\n\n")
        self.assertEqual(idle[-1].line(), "HTTP/1.1 200 OK")
