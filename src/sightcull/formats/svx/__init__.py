"""Scenes of Smithsonian Voyager: .svx.json documents."""
