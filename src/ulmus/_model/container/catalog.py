"""The records that a model file may hold.

Their class and field names are part of the file format: a change to one needs a new format version
and a migration. See docs/model-file.md.
"""

from ulmus._data.columns.categories import Categories
from ulmus._data.columns.column_type import ColumnType
from ulmus._data.columns.dates import Dates
from ulmus._data.columns.encoded import Encoded
from ulmus._data.columns.encoder import Encoder
from ulmus._data.columns.labels import Classes
from ulmus._data.columns.numbers import Numbers
from ulmus._data.columns.scaling import Scaler
from ulmus._data.columns.stems import Stems
from ulmus._data.columns.table import Schema
from ulmus._data.columns.tag_cells import TagCells
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._data.columns.tags import Listed, Separated
from ulmus._data.columns.targets import ClassTargets, MultilabelTargets, NumberTargets
from ulmus._data.columns.text import Text
from ulmus._data.columns.wide import WideNumbers
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._data.encoders import Pretrained
from ulmus._elm.hidden import BoxGroup, HiddenLayer, LevelReader, LevelScores, NodeGroup
from ulmus._elm.moments import Moments
from ulmus._elm.readout.calibration import Calibration
from ulmus._elm.readout.elastic_net import ElasticNetPath
from ulmus._elm.readout.intervals import Intervals, Reach
from ulmus._elm.readout.weights import Weights
from ulmus._model.estimate.estimate import Estimate, Finds, Progress
from ulmus._model.estimate.review import Review
from ulmus._model.records.details import RidgeDetails, SparseDetails, TunedDetails
from ulmus._model.records.guess_weights import GuessWeights
from ulmus._model.records.kinds import Cells, Kinds
from ulmus._model.records.network import Fitted, FittedFeatures, Network
from ulmus._model.records.semi_details import RegressorDetails, SemiDetails
from ulmus._model.records.setup import BoxNodes, CheckRows, Setup
from ulmus._model.records.shortcut import Shortcut
from ulmus._model.records.stream import Stream
from ulmus._model.records.tag_details import GuessedTags, TagDetails

RECORDS: dict[str, type] = {
    record.__name__: record
    for record in (
        BoxGroup,
        BoxNodes,
        Calibration,
        Categories,
        Cells,
        CheckRows,
        Classes,
        ClassTargets,
        ColumnType,
        Dates,
        ElasticNetPath,
        Encoded,
        Encoder,
        Estimate,
        Finds,
        Fitted,
        FittedFeatures,
        GuessedTags,
        GuessWeights,
        HiddenLayer,
        Intervals,
        Kinds,
        LevelReader,
        LevelScores,
        Listed,
        Moments,
        MultilabelTargets,
        Network,
        NodeGroup,
        Numbers,
        NumberStyle,
        NumberTargets,
        Pretrained,
        Progress,
        RegressorDetails,
        Reach,
        Review,
        RidgeDetails,
        Scaler,
        Schema,
        SemiDetails,
        Separated,
        Setup,
        Shortcut,
        SparseDetails,
        Stems,
        Stream,
        TagCells,
        TagDetails,
        TagTargets,
        Text,
        TunedDetails,
        Weights,
        WideNumbers,
    )
}
