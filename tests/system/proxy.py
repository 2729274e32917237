"""TCP proxies on loopback that can be cut, or add a delay."""

import asyncio
import threading
import time


class Proxy:
    """While is_cut holds for a connection's first bytes, nothing of it passes either way."""

    def __init__(self, host, port, target_port, delay=0.0):
        self.target_port = target_port
        self.delay = delay
        self.is_cut = lambda first: False
        self.loop = asyncio.new_event_loop()
        self.server = self.loop.run_until_complete(asyncio.start_server(self.serve, host, port))
        self.port = self.server.sockets[0].getsockname()[1]
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()

    def close(self):
        async def finish():
            self.server.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(finish(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    async def send(self, queue, writer, first):
        while True:
            due, data = await queue.get()
            await asyncio.sleep(due - time.monotonic())
            while self.is_cut(first):
                await asyncio.sleep(0.02)
            if not data or writer.is_closing():
                return
            writer.write(data)

    async def pass_on(self, reader, writer, first, delay, data=b""):
        queue = asyncio.Queue()
        sender = asyncio.create_task(self.send(queue, writer, first))
        try:
            while data := data or await reader.read(1 << 20):
                queue.put_nowait((time.monotonic() + delay, data))
                data = b""
        except OSError:
            pass
        queue.put_nowait((0, b""))
        await sender
        writer.close()

    async def serve(self, reader, writer):
        try:
            first = await reader.read(1 << 20)
            back, onward = await asyncio.open_connection("127.0.0.1", self.target_port)
            await asyncio.gather(self.pass_on(reader, onward, first, self.delay, first),
                                 self.pass_on(back, writer, first, 0))
        except (OSError, asyncio.CancelledError):
            writer.close()
