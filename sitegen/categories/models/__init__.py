"""3D models of single chains: fold recognition (`folds`) and comparative modelling (`modelling`)."""
