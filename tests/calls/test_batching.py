import asyncio

from judgeaudit.calls.batching import Batcher


def test_a_batchs_first_callers_go_on_before_its_last_are_released():
    batches, happened = [], []

    async def double(numbers):
        batches.append(numbers)
        return [2 * number for number in numbers]

    async def call(batcher, number):
        doubled = await batcher.submit(number)
        happened.append(("served", number))
        await asyncio.sleep(0)  # As sending the next request does.
        happened.append(("sent", number))
        return doubled

    async def everyone():
        batcher = Batcher(double)
        return await asyncio.gather(*(call(batcher, number) for number in range(50)))

    assert asyncio.run(everyone()) == list(range(0, 100, 2))
    assert batches == [list(range(50))]
    assert happened.index(("sent", 0)) < happened.index(("served", 49))
