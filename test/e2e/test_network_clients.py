"""Clients that misbehave cost bounded memory and leave the others alone; limits hold."""

import contextlib
import random
import resource
import select
import socket
import struct

from network_server import GREETING, NetworkTest, eventually

MEBIBYTE = 2**20


def push_until_stalled(peer, block, limit):
    """Returns how many bytes went before the server stopped reading, or at least `limit`."""
    sent = 0
    peer.socket.setblocking(False)
    while sent < limit and select.select([], [peer.socket], [], 0.2)[1]:
        sent += peer.socket.send(block[sent % len(block):])
    peer.socket.settimeout(60)
    return sent


class Input(NetworkTest):
    def test_an_endless_line_comes_in_pieces(self):
        self.start()
        peer = self.log_in()
        peer.socket.sendall(b"x" * (MEBIBYTE + 5) + b"\r\n")
        self.assertEqual(peer.ask("count"), f"{MEBIBYTE // 2048 + 1} {MEBIBYTE + 5}")

    def test_an_endless_subnegotiation_is_not_kept(self):
        self.start()
        peer, other = self.log_in(), self.log_in()
        before = self.resident_mib()
        peer.socket.sendall(b"\xff\xfa\x18")
        for _ in range(24):
            peer.socket.sendall(b"line\r\n\xff\xff" * (MEBIBYTE // 8))
        self.assertEqual(other.ask("echo served"), "served")
        peer.socket.sendall(b"\xff\xf0")
        self.assertEqual(peer.ask("count"), "0 0")
        self.assertLess(self.resident_mib() - before, 12)

    def test_a_flood_is_held_back_and_none_of_it_lost(self):
        self.start()
        peer, other = self.log_in(), self.log_in()
        self.assertEqual(peer.ask("block"), "blocked")
        line = b"x" * 1999 + b"\n"
        sent = push_until_stalled(peer, line * 50, 256 * MEBIBYTE)
        self.assertLess(sent, 64 * MEBIBYTE)  # the buffers of the operating system
        self.assertEqual(other.ask("echo served"), "served")
        other.do("unblock")
        peer.socket.sendall(line[sent % len(line):])
        lines = sent // len(line) + 1
        self.assertEqual(peer.ask("count"), f"{lines} {lines * 1999}")

    def test_others_take_turns_with_a_flood(self):
        self.start()
        peer, other = self.log_in(), self.log_in()
        peer.socket.setblocking(False)
        for turn in range(20):
            with contextlib.suppress(BlockingIOError):
                peer.socket.send(b"\n" * 4 * MEBIBYTE)  # a task for each byte
            self.assertEqual(other.ask(f"echo {turn}"), str(turn))
        self.assertEqual(other.ask("users"), "2")
        self.assertLess(int(other.ask("lines")), 4 * MEBIBYTE)

    def test_a_synch_with_urgent_data_leaves_no_trace(self):
        self.start()
        peer = self.log_in()
        peer.socket.sendall(b"/echo a")
        peer.socket.send(b"\xff", socket.MSG_OOB)
        peer.socket.sendall(b"\xf2b\r\n")
        self.assertEqual(peer.line(), "ab")

    def test_random_bytes_leave_the_others_served(self):
        self.start()
        peer, other = self.log_in(), self.log_in()
        commands = bytes(range(236, 256)) + b"\xff" * 8 + b"\x00\x01\x03\x06\x22\x56\r\n\bx"
        peer.socket.sendall(bytes(random.Random(1).choices(commands, k=200000)))
        self.assertEqual(other.ask("echo served"), "served")
        peer.socket.sendall(b"xx\xff\xf0\r\n/echo the end\r\n/quit\r\n")
        self.assertIn(b"the end\r\n", peer.reader.read())

    def test_steady_output_does_not_starve_input(self):
        self.start()
        peer = self.log_in()
        peer.do("chatter")
        self.assertEqual(peer.reader.read(100), b"." * 100)
        self.assertEqual(peer.ask("echo heard").lstrip("."), "heard")

    def test_a_reset_closes_the_connection(self):
        self.start()
        peer, other = self.log_in(), self.log_in()
        peer.do("pour 1000")
        peer.reader.read(1)
        peer.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        peer.close()
        self.await_log("closed 0")
        self.assertEqual(other.ask("users"), "1")


class Output(NetworkTest):
    def test_a_client_that_does_not_read_gets_all_that_was_taken(self):
        self.start()
        peer, other = self.log_in(), self.log_in()
        peer.do("fill wait")
        taken = int(self.await_log(r"full after (\d+)\n")[1])
        self.assertEqual(other.ask("echo served"), "served")
        self.assertEqual(peer.reader.read(taken), b"x" * taken)
        self.assertEqual(peer.ask("echo end"), "end")

    def test_the_echo_switch_reaches_a_client_with_full_buffers(self):
        self.start()
        peer = self.log_in()
        peer.do("fill wait")
        taken = int(self.await_log(r"full after (\d+)\n")[1])
        for turn in range(101):
            peer.do(f"echoing {turn % 2}")
        eventually(lambda: self.log().count("echoing 1") == 101)
        self.assertEqual(peer.reader.read(taken), b"x" * taken)
        self.assertRegex(peer.ask("echo end"), "^(\xff\xfb\x01\xff\xfc\x01)*\xff\xfb\x01end$")

    def test_answers_to_a_client_that_does_not_read_are_dropped(self):
        self.start(string_size=65535)
        peer = self.log_in()
        questions = 2 * MEBIBYTE
        peer.socket.sendall(b"\xff\xf6" * questions + b"/quit\r\n")
        self.await_log("closed 1")
        self.assertLess(peer.reader.read().count(b"[Yes]"), questions)

    def test_message_done_paces_a_long_transfer_to_a_half_closed_client(self):
        self.start(string_size=200000)
        peer = self.log_in()
        peer.do("pour 200")
        peer.socket.shutdown(socket.SHUT_WR)
        wanted = b"".join((b"%d," % number * 25000)[:50000] for number in range(1, 201))
        self.assertTrue(peer.reader.read() == wanted)

    def test_output_outlives_its_object(self):
        self.start()
        peer = self.log_in()
        peer.do("fill quit")
        taken = int(self.await_log(r"full after (\d+)\nclosed 1")[1])
        self.assertEqual(len(peer.reader.read()), taken)

    def test_the_oldest_output_of_too_many_destructed_users_is_dropped(self):
        self.start(users=1, string_size=24 * MEBIBYTE)  # more than the system's buffers take
        first = self.log_in()
        first.do("fill quit")
        dropped = int(self.await_log(r"full after (\d+)\nclosed 1")[1])
        second = self.log_in()
        second.do("fill quit")
        kept = int(self.await_log(r"closed 1\n(?s:.*)full after (\d+)\nclosed 1")[1])
        self.assertEqual(len(second.reader.read()), kept)
        self.assertLess(len(first.reader.read()), dropped)

    def test_shutdown_sends_pending_output(self):
        self.start()
        peer = self.log_in()
        peer.do("fill shutdown")
        taken = int(self.await_log(r"full after (\d+)\n")[1])
        self.assertEqual(len(peer.reader.read()), taken)
        self.assertEqual(self.process.wait(60), 0)

    def test_shutdown_gives_up_on_a_client_that_does_not_read(self):
        self.start()
        self.log_in().do("fill shutdown")
        self.assertEqual(self.process.wait(60), 0)


class Limits(NetworkTest):
    def test_without_descriptors_new_clients_are_refused_and_old_ones_kept(self):
        self.start(descriptors=(90, 90))
        peers = [self.connect(self.telnet_port) for _ in range(100)]
        served = [peer for peer in peers if peer.reader.readline() == GREETING]
        self.assertTrue(20 < len(served) < 90, len(served))
        self.assertEqual(self.log().count("refusing new connections: out of file descriptors"), 1)
        self.assertEqual({peer.ask("echo kept") for peer in served}, {"kept"})
        self.assertEqual(served[0].ask("file"), "1")
        self.assertEqual(served[0].ask(f"dial 127.0.0.1 {self.binary_port}"), "unconnected 0")
        self.assertEqual(served[1].ask("quit"), "bye")
        self.assertEqual(served[1].reader.read(), b"")
        self.log_in()

    def test_thousands_of_clients_each_get_every_broadcast_once_and_in_order(self):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.start(users=2000, objects=3000, array_size=2000)
        peers = []
        for _ in range(20):
            peers += [self.connect(self.telnet_port) for _ in range(100)]
            self.assertEqual({peer.reader.readline() for peer in peers[-100:]}, {GREETING})
        for number in range(5):
            peers[0].do(f"shout {number}")
        self.assertEqual({peer.reader.read(15) for peer in peers}, {b"0\r\n1\r\n2\r\n3\r\n4\r\n"})
        self.assertEqual(peers[-1].ask("users"), "2000")

    def test_the_soft_limit_on_descriptors_is_raised(self):
        self.start(descriptors=(50, 500))
        peers = [self.log_in() for _ in range(100)]
        self.assertEqual(peers[0].ask("users"), "100")

    def test_clients_beyond_the_users_limit_are_served_in_turn(self):
        self.start(users=3)
        peers = [self.connect(self.telnet_port) for _ in range(30)]
        for peer in peers:
            self.assertEqual(peer.reader.readline(), GREETING)
            self.assertLessEqual(int(peer.ask("users")), 3)
            peer.do("quit")

    def test_tasks_too_large_to_commit_are_not_repeated(self):
        ports = [self.telnet_port, self.reserve_port(), self.reserve_port()]
        self.start(task_memory=1, objects=1000, telnet_port="([ %s ])" % ", ".join(
            f'"127.0.0.{number}": {port}' for number, port in enumerate(ports, 1)))
        self.assertEqual(self.connect(ports[2], "127.0.0.3").reader.read(), b"")
        peer, other = self.log_in(), self.log_in()
        self.assertEqual(peer.ask("greed"), "greedy")
        peer.close()
        eventually(lambda: other.ask("users") == "1")
        self.assertEqual(self.log().count("a task was undone"), 3)  # open(), message_done(), close()

    def test_datagrams_from_one_peer_too_many_are_dropped(self):
        self.start(datagram_port=f'([ "127.0.0.1": {self.telnet_port} ])', datagram_users=1)
        first, second = self.datagram_socket(), self.datagram_socket()
        for peer, datagram in ((first, b""), (second, b"dropped"), (first, b"x" * 60000)):
            peer.sendto(datagram, ("127.0.0.1", self.telnet_port))
        self.assertEqual([first.recv(65536), first.recv(65536)], [b"", b"x" * 60000])
        self.assertEqual(self.log_in().ask("users"), "2")
        self.assertEqual(select.select([second], [], [], 0)[0], [])
