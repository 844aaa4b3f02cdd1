"""The knowledge test of Chai, Sun and Staddon: do authorities' texts change what a model answers?"""
