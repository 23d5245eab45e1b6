from inkmath.datasets.splits import select_search_writers


def test_grid_search_validates_on_a_fifth_of_the_writers():
    writers = [f"writer{index}" for index in range(50)]
    validation_writers = select_search_writers(writers * 2)
    assert len(validation_writers) == 10
    assert validation_writers < set(writers)
