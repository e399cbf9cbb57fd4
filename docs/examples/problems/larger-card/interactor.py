from typing import Literal

from judge import Interactor, Reader, WrongAnswer, answer, query


class LargerCard(Interactor):
    """Two copies each hold a card, and must both name the player with the larger one."""

    def interact(self, test: Reader) -> None:
        bits = test.int(1, 30, "the number of bits")
        self.cards = test.ints(2, 0, 2**bits - 1, "card")
        if self.cards[0] == self.cards[1]:
            test.reject("the cards must differ")
        for player in 0, 1:
            self.talk_to(player)
            self.send(player, bits, self.cards[player])
        self.player, self.playing = 0, {0, 1}
        self.talk_to(0)
        self.serve(limit=bits, label="b")
        self.serve()  # the other player's answer

    def hand_over(self) -> None:
        self.player = 1 - self.player
        self.talk_to(self.player)

    @query("say")
    def say(self, bit: Literal[0, 1]) -> int:
        """Gives the other player a bit, and the turn."""
        if len(self.playing) < 2:
            self.solution.reject("the other player has left")
        self.hand_over()
        return bit  # like `send`, a reply goes to the copy in turn

    @answer("!")
    def finish(self, winner: Literal[0, 1]) -> str | None:
        """Names the player with the larger card."""
        if self.cards[winner] < self.cards[1 - winner]:
            raise WrongAnswer(f"player {self.player} named {winner}, who has the smaller card")
        self.playing.remove(self.player)
        self.hand_over()
        return "left" if self.playing else None

    def reveal(self) -> dict[str, object]:
        return {"player 0": self.cards[0], "player 1": self.cards[1]}
