"""The rules' questions and abilities in a player's words."""

ABILITIES = {
    "discard": "Discard one card from your hand.",
    "match": "Your bet may equal the standing bet, unless that is a bomb.",
    "scare": "An opponent who is still in the trick passes at once.",
    "burden": "An opponent who holds cards draws one.",
    "forbid": "No bomb or element card may be played for the rest of the trick.",
    "extend": "You may lay only the values that continue a standing run upward.",
    "recover": "Take an animal card from the discards into your hand, blue side up.",
    "graze": "Gain 1 point.",
    "swap": "Take a card from an opponent, then give them any card of yours.",
    "reveal": "The cards in an opponent's hand become public.",
    "bury": "This bet's cards are discarded at once. The bet still stands.",
    "invert": "For the rest of the trick a lower top value beats a higher one.",
}

QUESTIONS = {
    "turn": "take a turn",
    "pay": "pick the next card of the declared bet",
    "role": "choose a symbol for a herald",
    "declare": "declare the bet that the water makes",
    "mandate": "choose whether to use the mandate",
    "offer": "discard the herald that is offered",
    "discard": "discard a card, by the mandate",
    "target": "choose an opponent for the mandate's ability",
    "take": "take a card from the chosen opponent",
    "give": "give a card back",
    "recover": "take a card from the discards",
    "steal": "choose whom the hungry panda takes a point from",
    "spin": "spin a white card for the panda, or skip",
    "fire": "discard a card for the fire symbol, or skip",
}
