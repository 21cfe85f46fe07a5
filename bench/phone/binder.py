"""Calls between processes, with the events that the binder driver writes."""

from .kernel import BIG, LITTLE, US, Body, Kernel, Mailbox, Thread

ACCEPT_FDS = 0x10
ONE_WAY = 0x01


class Service:
    """The binder threads of one process."""

    def __init__(
        self, kernel: Kernel, pid: int, android: int, prio: int = 120, cpus: tuple[int, ...] = BIG + LITTLE
    ) -> None:
        self.kernel = kernel
        self.pid = pid
        self._calls = Mailbox[tuple[int, Body, Thread, Mailbox[int] | None]](kernel)
        for number in range(1, 5):
            name = f"{'binder' if android >= 13 else 'Binder'}:{pid}_{number}"
            kernel.spawn(pid, name, prio, cpus, self._serve())

    def call(self, code: int, handler: Body) -> Body:
        reply = Mailbox[int](self.kernel)
        yield self.kernel.about(8 * US)
        self._calls.put((self._transact(code, ACCEPT_FDS), handler, self.kernel.current, reply))
        self.kernel.emit("binder_transaction_received", (yield from reply.get()))

    def send(self, code: int, handler: Body) -> None:
        self._calls.put((self._transact(code, ACCEPT_FDS | ONE_WAY), handler, self.kernel.current, None))

    def _transact(self, code: int, flags: int) -> int:
        transaction = 4_000_000 + len(self.kernel.events)
        self.kernel.emit("binder_transaction", transaction, 9000 + self.pid, self.pid, 0, 0, flags, code)
        return transaction

    def _serve(self) -> Body:
        kernel = self.kernel
        while True:
            transaction, handler, caller, reply = yield from self._calls.get()
            kernel.emit("binder_transaction_received", transaction)
            yield kernel.about(8 * US)
            yield from handler
            if reply:
                transaction = 4_000_000 + len(kernel.events)
                kernel.emit("binder_transaction", transaction, 0, caller.pid, caller.tid, 1, 0, 0)
                reply.put(transaction)
