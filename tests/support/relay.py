"""Stands between a study and the tests' PostgreSQL, as a network that can fail at a chosen moment."""

import select
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, server_port):
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.down = False
        self._trap, self._era = None, 0
        threading.Thread(target=self._accept, daemon=True).start()

    def drop_connections(self):
        self._era += 1

    def cut_next_commit(self, *, delivered, stay_down=False):
        """Of a transaction that inserted something. Its answer never arrives."""
        self._trap = delivered, stay_down

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._pass, args=(self._listener.accept()[0],), daemon=True).start()

    def _pass(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._server_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            inserted, era = False, self._era
            while True:
                for end in select.select([client, server], [], [])[0]:
                    if not (data := end.recv(65536)) or self.down or era != self._era:
                        return
                    inserted = inserted or (self._trap and b"INSERT" in data)
                    if end is client and inserted and b"COMMIT\0" in data:
                        (delivered, self.down), self._trap = self._trap, None
                        if delivered:
                            server.sendall(data)
                            server.recv(65536)
                        return
                    (server if end is client else client).sendall(data)

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
