from sitegen.importing.options import Choices as Choices
from sitegen.importing.options import checked_choices as checked_choices
