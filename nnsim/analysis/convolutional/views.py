"""The views of a convolutional network, in the order of their tabs."""

from nnsim.analysis.views import COMPARE, CONFUSION, DATA, HEALTH, LESSON, LOSS, PICTURE, Room, Tile, ViewSpec

TILE = Tile(
    "Convolutional",
    "image-filter-center-focus-strong-outline",
    "A network for pictures: small filters slide over them, and learn what to look for.",
    "views.convolutional.actions.first_experiment",
)
VIEWS = (
    LESSON,
    DATA._replace(home="views.convolutional.data.PictureDataView", hint="The pictures to learn from."),
    PICTURE,
    ViewSpec(
        "network",
        "Network",
        "structure",
        "views.convolutional.network.view.ConvNetworkView",
        "Every filter and feature map.",
        size=(900, 500),
        key="Ctrl+2",
    ),
    ViewSpec(
        "filter",
        "Filter",
        "detail",
        "views.convolutional.filter.view.FilterView",
        "The chosen value's patch, weights and arithmetic.",
        size=(820, 230),
        key="Ctrl+3",
        is_compact=True,
        is_rigid=True,
    ),
    ViewSpec(
        "walkthrough",
        "Walkthrough",
        "detail",
        "views.convolutional.walkthrough.ConvWalkthroughView",
        "Backpropagation on one picture, step by step.",
        size=(820, 120),
        key="Ctrl+7",
        room=Room("middle", (560, 440)),
        marks_others=True,
    ),
    HEALTH,
    ViewSpec(
        "draw",
        "Draw",
        "plane",
        "views.convolutional.draw.view.DrawView",
        "Draw, and see what the network makes of it.",
        key="Ctrl+4",
    ),
    ViewSpec(
        "pictures",
        "Pictures",
        "plane",
        "views.convolutional.gallery.GalleryView",
        "All the pictures, to sort, relabel and delete.",
        key="Ctrl+8",
    ),
    ViewSpec(
        "hidden",
        "Hidden space",
        "plane",
        "views.convolutional.hidden_space.PictureSpaceView",
        "The pictures as each layer sees them.",
        size=(560, 580),
    ),
    CONFUSION._replace(home="views.pictures.confusion.PictureConfusionView", size=(560, 600)),
    COMPARE,
    LOSS,
)
